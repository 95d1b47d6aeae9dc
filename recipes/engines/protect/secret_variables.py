"""Whether a command shows the model a secret from the environment."""

from __future__ import annotations

from recipes.engines.effects.text_search import GREPS, GrepCall
from recipes.engines.effects.variables import printed_variables, prints_environment
from recipes.engines.protect.exposure import reaches_model
from recipes.engines.shell.arguments import words

TYPE_CHECKING = False
if TYPE_CHECKING:
    from recipes.engines.shell.command import Command

_SECRET_WORDS = ("token", "secret", "passw", "credential", "apikey", "_key", "database_url", "_dsn")
#: A name that ends like this holds something about a secret, and not the secret.
_ABOUT_SECRETS = words("""
    _tokens _file _path _dir _name _id _count _limit _length _ttl _type _region _profile _host _port
    api_url public_key cache_key sort_key primary_key partition_key
""")
#: A search for one of these is likely to be for a secret.
_SEARCH_HINTS = ("key", "pass", "auth", "aws", "api")


def is_secret_name(name: str) -> bool:
    name = name.lower().replace("tokenizer", "")
    return any(word in name for word in _SECRET_WORDS) and not name.endswith(_ABOUT_SECRETS)


def shows_environment(command: Command) -> bool:
    """Whether the model would get all variables, or those that a search for secrets leaves."""
    if _has_own_environment(command) or not prints_environment(command):
        return False
    return reaches_model(command, _lets_no_secret_through)


def shown_secret_variable(command: Command, line: str) -> str | None:
    """The name of a secret variable that it shows the model. `line` is the whole command line."""
    if command.name == "printenv" and _has_own_environment(command):
        return None
    for name in filter(is_secret_name, printed_variables(command)):
        # A length or the first few characters is the usual way to check one without showing it.
        is_only_checked = "${#" + name in line or "${" + name + ":0" in line
        if not is_only_checked and reaches_model(command):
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
    secret_lines = [f"{name}={value}" for name, value in variables if is_secret_name(name)]
    return not any(map(pattern.may_match, ["=", *secret_lines]))


def _looks_for_secret(text: str) -> bool:
    text = text.lower()
    if text.endswith(_ABOUT_SECRETS):
        return False
    return is_secret_name(text) or any(hint in text for hint in _SEARCH_HINTS)
