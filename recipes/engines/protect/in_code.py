"""Inline code that prints a secret file or the whole environment."""

from __future__ import annotations

from recipes.engines.shell.interpreters import inline_code, invocation_of
from recipes.engines.shell.unknown import is_known

TYPE_CHECKING = False
if TYPE_CHECKING:
    from recipes.engines.protect.secrets import Secrets
    from recipes.engines.protect.stop import Stop
    from recipes.engines.shell.command import Command

_PRINTS = ("print", "pprint", "log", "puts", "p", "pp", "say", "print_r", "var_dump", "write")
_SIGNS = ("env", "secret", "credential", ".pem", ".key", ".ssh", "netrc", "kube")
_ENVIRONMENTS = ("os.environ", "process.env", "ENV", "$_ENV")
_CONVERTERS = ("dict", "json.dumps", "JSON.stringify", "str")


def stop_in_code(command: Command, secrets: Secrets) -> Stop | None:
    invocation = invocation_of(command)
    code = inline_code(command, invocation) if invocation else ""
    if invocation is None or not any(sign in code.lower() for sign in _SIGNS):
        return None
    from recipes.engines.protect.exposure import ENVIRONMENT_ADVICE, reaches_model
    from recipes.engines.shell.inline.code_calls import calls

    prints = "-p" in command.args
    dumps = prints and code.strip() in _ENVIRONMENTS
    read: list[str] = []
    for call in calls(code, invocation.language, command, invocation.args):
        mode, files = call.opened()
        paths = [command.path(file) or "" for file in files if mode == "r" and is_known(file)]
        read += filter(secrets.holds, paths)
        if call.name in _PRINTS and (call.name != "write" or "stdout" in call.owners):
            items = call.group.items
            # A constant message, as after an edit of the file, shows nothing of it.
            prints |= any(item.kind != "string" or len(item.pieces) > 1 for item in items)
            while items and "".join(item.text for item in items[:-1]) in _CONVERTERS:
                items = items[-1].items
            dumps |= "".join(item.text for item in items).partition(",")[0] in _ENVIRONMENTS
    if not (dumps or (prints and read)) or not reaches_model(command):
        return None
    if read:
        return secrets.refuse_reading(read[0])
    text = f"This code would print the whole environment.\n{ENVIRONMENT_ADVICE}"
    return secrets.stop("secrets.environment", text)
