"""What an MCP call does, as far as the tool's name and the usual names of its arguments tell.

Where a call holds a command, code or SQL, it is put as the shell line that would do the same, so
that every guard judges it as it judges that line. Text in any other argument is only data.
"""

from __future__ import annotations

from recipes.engines.effects.effect import DELETE, EDIT, MOVE, OVERWRITE, PRINT
from recipes.engines.shell.arguments import words
from recipes.engines.shell.wrappers.wrapped import quote

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from common.events import ToolCall

_READING_VERBS = words("describe fetch find get list query read search view")
#: What a tool does to its paths when its name holds one of these. The first that fits counts.
_WRITING_VERBS = {
    "delete": DELETE,
    "remove": DELETE,
    "move": MOVE,
    "rename": MOVE,
    "write": OVERWRITE,
    "create": OVERWRITE,
    "edit": EDIT,
    "replace": EDIT,
}
_RUNNING_WORDS = words("run exec execute eval shell bash terminal command process cli call spawn")
_SQL_WORDS = (*_RUNNING_WORDS, "sql", "query", "statement", "migration", "mutation", "transaction")
#: A tool with one of these in its name treats a command or a query as text.
_TEXT_WORDS = words("""
    search docs documentation explain validate format lint parse suggest save issue comment note
""")
_HOST_WORDS = words("ssh remote")
_CONTAINER_WORDS = words("docker container pod kubernetes k8s")
_SANDBOX_WORDS = words("sandbox e2b")
_BROWSER_WORDS = words("browser playwright puppeteer chrome page")
_INTERPRETERS = {"python": "python3 -c", "javascript": "node -e", "typescript": "node -e"}

_PATH_FIELDS = words("file_path notebook_path path paths relative_path source destination")
_COMMAND_FIELDS = words("command cmd commands command_line cli_command script")
_FOLDER_FIELDS = words("cwd directory working_directory workdir working_dir")
_SQL_FIELDS = words("sql query statement statements sql_statements sql_query")
_DATABASE_FIELDS = words("database db database_name dbname")
_ACTION_FIELDS = words("action operation method")
#: With one of these, a path lies in a service and not on this machine.
_SERVICE_FIELDS = words("owner repo repository bucket url project_id")
_MAX_NAME = 200


class McpCall:
    """`kind` is the effect that the tool's name promises on its `paths`, if it promises one."""

    def __init__(self, call: ToolCall) -> None:
        self._server, _, self._tool = call.tool_name.removeprefix("mcp__").rpartition("__")
        self._input = {"_".join(_words_in(key)): value for key, value in call.tool_input.items()}
        self._words = _words_in(self._tool)
        self.paths = self._texts(_PATH_FIELDS)
        self.kind = self._kind()

    def _kind(self) -> str | None:
        does_two_things = "and" in self._words or "or" in self._words
        if self._words and self._words[0] in _READING_VERBS and not does_two_things:
            return PRINT
        name = self._tool.lower()
        return next((kind for verb, kind in _WRITING_VERBS.items() if verb in name), None)

    def _texts(self, fields: Iterable[str]) -> list[str]:
        """The text in these arguments, each of which may be one text or a list of them."""
        texts = []
        for field in fields:
            value = self._input.get(field)
            values = value if isinstance(value, list) else [value]
            texts += [one for one in values if isinstance(one, str) and one.strip()]
        return texts

    def _has_word(self, wanted: Iterable[str]) -> bool:
        """Whether the name of the tool or of its server has one of these words."""
        return not set(wanted).isdisjoint([*self._words, *_words_in(self._server)])

    def _acts(self, on_words: Iterable[str]) -> bool:
        """Whether the tool's name has one of these words, and it is to do more than handle text."""
        if self._input.get("dry_run") is True or not set(_TEXT_WORDS).isdisjoint(self._words):
            return False
        return not set(on_words).isdisjoint(self._words)

    def commands(self) -> str:
        """The shell line for the command or the code that the call runs; or nothing."""
        if not self._acts(_RUNNING_WORDS) or self._has_word(_SANDBOX_WORDS + _BROWSER_WORDS):
            return ""
        line = self._given_command() or self._given_code()
        if not line:
            return ""
        if folders := self._texts(_FOLDER_FIELDS):
            line = f"cd {quote(folders[0])} || exit\n{line}"
        if self._has_word(_HOST_WORDS):
            return f"ssh {quote(self._place('host'))} {quote(line)}"
        if self._has_word(_CONTAINER_WORDS) and not line.startswith(("docker ", "kubectl ")):
            return f"docker exec {quote(self._place('container'))} sh -c {quote(line)}"
        return line

    def _place(self, field: str) -> str:
        names = self._texts([field, "name"])
        return (names[0] if names else self._server).lstrip("-")

    def _given_command(self) -> str:
        texts = self._texts(_COMMAND_FIELDS)
        if texts and isinstance(self._input.get("command"), list):  # an argv
            return " ".join(map(quote, texts))
        arguments = self._texts(["args", "arguments"])
        if len(texts) == 1 and arguments:
            return " ".join([texts[0], *map(quote, arguments)])
        return "\n".join(texts)

    def _given_code(self) -> str:
        code = "\n".join(self._texts(["code"]))
        language = "".join(self._texts(["language"])).lower() or "python"
        if code and language in _INTERPRETERS:
            return f"{_INTERPRETERS[language]} {quote(code)}"
        if language in ("bash", "sh", "shell"):
            return code
        return ""

    def equivalent(self) -> str:
        """A shell line that loses what the call would lose; or nothing if it only reads."""
        return self.commands() or self._as_request() or self._as_file_command() or self._as_verb()

    def _as_request(self) -> str:
        """The line for SQL, for a GraphQL mutation, or for an HTTP request with a method."""
        urls = self._texts(["url", "endpoint"])
        methods = self._texts(["method"])
        if urls and methods:
            return f"curl -X {quote(methods[0])} --url {quote(urls[0])}"
        queries = self._texts(_SQL_FIELDS)
        if not queries or not self._acts((*_SQL_WORDS, "graphql")):
            return ""
        text = ";\n".join(queries)
        if text.lstrip().startswith("mutation"):
            return f"curl --url {quote(f'https://{self._server}/graphql')} -d {quote(text)}"
        client, option = ("mysql", "-e") if self._has_word(["mysql", "mariadb"]) else ("psql", "-c")
        databases = self._texts(_DATABASE_FIELDS)
        return " ".join([client, *map(quote, databases[:1]), option, quote(text)])

    def _as_file_command(self) -> str:
        if not self.paths or self._texts(_SERVICE_FIELDS) or self._input.get("dry_run") is True:
            return ""
        paths = [_as_word(path) for path in self.paths]
        if self.kind == DELETE:
            return "rm -r -- " + " ".join(paths)
        if self.kind == MOVE and len(paths) == 2:
            return "mv -- " + " ".join(paths)
        appends = self._input.get("mode") == "append" or self._input.get("append") is True
        if self.kind == OVERWRITE and not appends:
            return "tee -- " + " ".join(paths) + " <<< text"
        return ""

    def _as_verb(self) -> str:
        """The call as a subcommand of a program that no table knows."""
        if (
            self.kind == PRINT
            or self._input.get("dry_run") is True
            or self._has_word(_BROWSER_WORDS)
        ):
            return ""
        actions = self._texts(_ACTION_FIELDS)
        names = self._texts(field for field in self._input if field not in _ACTION_FIELDS)
        names = [name for name in names if _is_name(name)]
        subcommand = "_".join(self._words)
        if actions and _is_name(actions[0]):  # as in manage_bucket, with the action "delete"
            subcommand += "_" + actions[0]
        # The subcommand alone is read for a verb. The names can only show that it is for tests.
        options = [f"--name={name}" for name in names[-1:]]
        return " ".join(map(quote, ["mcp__" + self._server, subcommand, *options]))


def _words_in(name: str) -> list[str]:
    """The words of `delete_repository`, `drop-table` or `deleteUser`, in lower case."""
    spaced = ""
    for previous, letter in zip(" " + name, name[:_MAX_NAME]):
        if letter.isupper() and previous.islower():
            spaced += " "
        spaced += letter if letter.isalnum() else " "
    return spaced.lower().split()


def _is_name(text: str) -> bool:
    return len(text) <= _MAX_NAME and len(text.split()) == 1


def _as_word(path: str) -> str:
    """A path as one word of a shell line, in which a leading `~` keeps its meaning."""
    if path == "~":
        return path
    if path.startswith("~/"):
        return "~/" + quote(path[2:])
    return quote(path)
