# /// script
# dependencies = ["python-dotenv>=1.0"]
# ///
"""Keeps credentials from the model: holds back a prompt, masks a tool's output.

It knows tokens by their shape, passwords by what stands before them, and the secret values of the
project's env files. Hashes, UUIDs and placeholders are left alone. To send a prompt as it is, put
`[send anyway]` in it.
"""

from __future__ import annotations

import os
import sys

if __name__ == "__main__":  # run alone, from any folder
    sys.path.insert(0, os.path.join(os.path.dirname(__file__), ".."))

import re
from fnmatch import fnmatchcase
from urllib.parse import quote, unquote

from common import credentials, reply
from common.events import PostToolUse, PostToolUseFailure, UserPromptSubmit
from common.option import Option
from common.recipe import Recipe
from recipes.engines.client import tool_response
from recipes.engines.envfile import discovery

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from common.context import Context
    from common.reply import Reply
    from common.stage import Stage

recipe = Recipe(
    "mask-secrets",
    __doc__,
    order=15,
    options={
        "prompts": Option(True, "Hold back a prompt that contains a credential."),
        "output": Option(True, "Mask the output of shell and MCP tools."),
        "names": Option([], "More names in env files whose values are secret. `*` is any text."),
    },
)

OVERRIDE = "[send anyway]"
_MASKED_TOOLS = ("Bash", "PowerShell", "mcp__*")
_MAX_NAMED_CREDENTIALS = 5
_EXPLANATION = (
    "Hookbook put [masked ...] in place of credentials in this output. Files and variables still "
    "hold the real values: refer to them by name, and never write a mask into a file."
)


@recipe.on(UserPromptSubmit)
def block_prompt(event: UserPromptSubmit, context: Context) -> Reply | None:
    """Block a prompt of the person's that holds a credential, and say where it is."""
    if not context.options["prompts"] or not event.from_person or OVERRIDE in event.prompt.lower():
        return None
    secrets, warning = _project_secrets(context)
    matches = credentials.find(event.prompt, secrets)
    if not matches:
        return warning
    places = []
    for match in matches[:_MAX_NAMED_CREDENTIALS]:
        line = event.prompt.count("\n", 0, match.start) + 1
        places.append(f"{match.kind} on line {line}")
    where = ", ".join(dict.fromkeys(places))
    reason = (
        f"Hookbook held this prompt back, as it seems to hold a credential ({where}).\n"
        f"Take that out, or add {OVERRIDE} to send the prompt as it is."
    )
    return reply.block(reason, rule="secret-in-prompt") + reply.hide_prompt() + warning


@recipe.on(PostToolUse, tools=_MASKED_TOOLS)
def mask_output(event: PostToolUse, context: Context) -> Reply | None:
    """Mask the credentials in a tool's response, and explain the masks once to each agent."""
    if not context.options["output"]:
        return None
    secrets, warning = _project_secrets(context)
    response = event.tool_response
    masked = tool_response.map_text(response, lambda text: credentials.mask(text, secrets))
    if masked == response:
        return warning
    answer = reply.updated_output(masked)
    if context.once(f"explained {event.agent_id}"):
        answer += reply.context(_EXPLANATION)
    return answer + warning


@recipe.on(PostToolUseFailure, tools=_MASKED_TOOLS)
def report_leak(event: PostToolUseFailure, context: Context) -> Reply | None:
    """Tell the person of a credential in a failed call's output, which no hook can change."""
    if not context.options["output"]:
        return None
    secrets, warning = _project_secrets(context)
    matches = credentials.find(event.error, secrets)
    kinds = ", ".join(sorted({match.kind for match in matches}))
    if not kinds or not context.once(f"seen {kinds}"):
        return warning
    leak = f"hookbook: the model has seen a credential ({kinds}): a failed call cannot be masked."
    return reply.message(leak) + warning


def _project_secrets(context: Context) -> tuple[list[str], Reply | None]:
    """The secret values in the project's env files, and a warning if they cannot be read.

    Without python-dotenv there are none, and credentials are masked by their shape alone.
    """
    project = context.project
    if not discovery.has_env_file(context.config, project.cwd):  # python-dotenv is slow to load
        return [], None
    try:
        from recipes.engines.envfile.variables import all_variables
    except ModuleNotFoundError as error:
        if not context.once("lacks"):
            return [], None
        return [], reply.message(
            f"hookbook: mask-secrets lacks the Python package '{error.name}', so env files' "
            f"values go unmasked. Install it with: {context.command('setup')}"
        )
    variables = all_variables(context.config, project.cwd)
    return secret_values(variables, context.options["names"]), None


# Which of an env file's values are secret.

_MIN_SECRET_LENGTH = 6  # a shorter value turns up in ordinary text
_SECRET_NAME = re.compile(
    r"SECRET|PASSW|PASSPHRASE|CREDENTIAL|(?:TOKEN|KEY|KEY_BASE)S?(?:_?\d+)?$"
    r"|(?:^|_)(?:PASS|PWD?|PAT|PIN|SALT|PEPPER|AUTH)$"
)
_PUBLIC_NAME = re.compile(r"^(?:NEXT_|EXPO_|NUXT_)?PUBLIC_|PUBLIC_KEY$|PUBLISHABLE")
_SETTING_NAME = re.compile(r"_(?:FILE|PATH|DIR|NAME|HOST|BACKEND|PROVIDER|ALGORITHM|TTL|LENGTH)$")
_LOOKUP_KEY_NAME = re.compile(r"(?:SORT|PARTITION|PRIMARY|FOREIGN|CACHE|ROUTING|PROJECT)_KEY$")
_ACCOUNT_NAME = re.compile(r"(?:USER|NAME|_DB|DATABASE)$")
_DIGEST_NAME = re.compile(r"(?:^|_)(?:ID|UUID|SHA\d*|HASH|COMMIT|DIGEST|REVISION|VERSION|TAG)$")
_KEYWORDS = ("enabled", "disabled", "required", "optional", "default", "development", "production")


def secret_values(variables: Iterable[tuple[str, str]], patterns: Sequence[str] = ()) -> list[str]:
    """Pick the texts to mask from names and values. A name that matches a pattern is secret.

    Masking `development` or a port would garble ordinary output. So would masking a development
    password that is also the name of the user or the database.
    """
    configured: list[str] = []
    detected: list[str] = []
    account_names: set[str] = set()
    for name, value in variables:
        if any(fnmatchcase(name, pattern) for pattern in patterns):
            configured += [value, *value.splitlines()]
        elif _is_secret(name.upper(), value):
            detected += [value, *value.splitlines()]
        elif "://" in value:
            detected += _secrets_in_url(value)
            account_names.update(re.findall(r"://([\w-]+):[^@/]*@", value))
        elif _ACCOUNT_NAME.search(name.upper()):
            account_names.add(value)
    detected = [text for text in detected if _is_random(text) or text not in account_names]
    return _spellings(configured + detected)


def _spellings(secrets: list[str]) -> list[str]:
    """Each secret that is long enough to mask, as it is and percent-encoded."""
    plain = [text for text in map(str.strip, secrets) if len(text) >= _MIN_SECRET_LENGTH]
    encoded = [quote(text, safe="", errors="replace") for text in plain]
    return list(dict.fromkeys(plain + encoded))


def _secrets_in_url(url: str) -> list[str]:
    """The credentials and the random parts of a URL. The address itself is no secret."""
    known = [unquote(url[match.start : match.end]) for match in credentials.find(url)]
    return known + [part for part in re.split(r"[/?&=@]", url) if _is_random(part)]


def _is_secret(name: str, value: str) -> bool:
    """Whether a whole value is a secret, judged by its upper-case name and by its look."""
    if _is_plain_setting(value) or _PUBLIC_NAME.search(name) or _SETTING_NAME.search(name):
        return False
    if _SECRET_NAME.search(name) and not _LOOKUP_KEY_NAME.search(name):
        is_token_count = value.isdigit() and name.endswith("TOKENS")
        return not is_token_count
    return _is_random(value) and not _DIGEST_NAME.search(name)


def _is_plain_setting(value: str) -> bool:
    """Whether a value is a placeholder, a keyword, a URL or a path."""
    if credentials.is_placeholder(value) or value.lower() in _KEYWORDS or "://" in value:
        return True
    return value.startswith(("/", "./", "../", "~/")) and not credentials.looks_random(value)


def _is_random(text: str) -> bool:
    """Whether the text has a long run of mixed characters. A model's name has only short ones."""
    is_prose_or_host = re.search(r"\s|\.[a-z]{2,}(?::\d+)?$", text)
    if is_prose_or_host:
        return False
    runs = re.findall(r"[A-Za-z0-9+/]{16,}", text)
    return any(credentials.looks_random(run) for run in runs)


@recipe.scenario
def scenario(stage: Stage) -> None:
    made_up = "k3Vq9Lm2Xw7R" * 3
    answer = stage.prompt(f"Push with ghp_{made_up}", "you paste a GitHub token")
    stage.expect("GitHub token" in answer.reason, "the prompt held back")
    stage.write(".env", "PORT=8080\nMAIL_PASSWORD=blue-heron-dances\n")
    output = {"stdout": "port 8080: signing in with blue-heron-dances", "stderr": ""}
    story = "a script prints a password from .env"
    answer = stage.send("PostToolUse", story, tool_name="Bash", tool_response=output)
    shown = answer.specific.get("updatedToolOutput", {}).get("stdout")
    stage.expect(shown == "port 8080: signing in with [masked secret]", "only the password masked")


if __name__ == "__main__":
    recipe.main()
