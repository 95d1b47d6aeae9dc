"""Whether a command shows the model a secret from the environment."""

from __future__ import annotations

from common.secret_names import is_secret_name
from recipes.engines.effects.printed_variables import printed_variables, prints_environment
from recipes.engines.effects.text_search import GREPS, GrepCall
from recipes.engines.protect.exposure import reaches_model, shows_address_password, shows_credential

TYPE_CHECKING = False
if TYPE_CHECKING:
    from recipes.engines.shell.command import Command

#: An address of this kind usually has a password in it.
_ADDRESS_ENDINGS = ("database_url", "_dsn")
#: Alone, these are a script's own variables more often than secrets.
_EVERYDAY_NAMES = ("key", "keys", "pass", "pat", "pin", "salt", "auth")
#: A search for one of these is likely to be for a secret.
_SEARCH_HINTS = ("key", "pass", "auth", "token", "secret", "credential")
_PREFIXES_OF_SECRETS = ("aws", "api")


def _holds_secret(name: str) -> bool:
    if name.lower() in _EVERYDAY_NAMES:
        return False
    return is_secret_name(name) or name.lower().endswith(_ADDRESS_ENDINGS)


def shows_environment(command: Command) -> bool:
    """Whether the model would get all variables, or those that a search for secrets leaves."""
    if _has_own_environment(command) or not prints_environment(command):
        return False
    return reaches_model(command, _lets_no_secret_through)


def shown_secret_variable(command: Command, line: str) -> str | None:
    """The name of a secret variable that it shows the model. `line` is the whole command line."""
    if command.name == "printenv" and _has_own_environment(command):
        return None
    for name in filter(_holds_secret, printed_variables(command, line)):
        # A length or the first few characters is the usual way to check one without showing it.
        is_only_checked = "${#" + name in line or "${" + name + ":0" in line
        shows = shows_credential if is_secret_name(name) else shows_address_password
        if not is_only_checked and shows(command):
            return name
    return None


def _has_own_environment(command: Command) -> bool:
    return command.place is not None and command.place.kind == "new-container"


def _lets_no_secret_through(step: Command) -> bool:
    """Whether it is like `grep PATH`: neither its pattern nor what that finds looks secret."""
    if step.name not in GREPS:
        return False
    pattern = GrepCall(step).pattern
    if pattern.inverted or any(map(_looks_for_secret, pattern.texts)):
        return False
    variables = step.script.environment.items()
    secret_lines = [f"{name}={value}" for name, value in variables if _holds_secret(name)]
    return not any(map(pattern.may_match, ["=", *secret_lines]))


def _looks_for_secret(text: str) -> bool:
    """Whether a pattern is a secret's name or a piece of one, and not a name such as AWS_REGION."""
    for name in text.replace("\\|", "|").split("|"):
        name = name.strip("^$=_()\\.*")
        is_whole_name = "_" in name and name.isidentifier()
        if is_whole_name and _holds_secret(name):
            return True
        lower = name.lower().replace("tokenizer", "")
        if not is_whole_name and any(hint in lower for hint in _SEARCH_HINTS):
            return True
        if lower in _PREFIXES_OF_SECRETS:
            return True
    return False
