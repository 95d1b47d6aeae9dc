"""The bash command that stands for a cmdlet, its aliases, or one of cmd's own commands."""

from __future__ import annotations

import re

from recipes.engines.shell.powershell.word import Word, each, expansion, quote

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_ALIASES = {
    "remove-item": "rm ri del erase rd rmdir",
    "get-childitem": "gci ls dir",
    "get-item": "gi resolve-path",
    "set-location": "cd sl chdir",
    "push-location": "pushd",
    "copy-item": "cp copy cpi",
    "move-item": "mv move mi rename-item ren rni",
    "set-content": "out-file tee-object tee",
    "add-content": "ac",
    "clear-content": "clc",
    "new-item": "ni",
    "get-content": "gc cat type",
    "select-string": "sls",
    "foreach-object": "% foreach",
    "where-object": "? where",
    "sort-object": "select-object select",
    "get-process": "gps ps",
    "stop-process": "spps kill",
    "invoke-webrequest": "iwr irm invoke-restmethod",
    "invoke-expression": "iex",
    "write-output": "echo write write-host",
    "get-location": "pwd gl",
}
_CMDLETS = {alias: name for name, aliases in _ALIASES.items() for alias in aliases.split()}
#: The guard's families know these by name.
_KEPT = """
    Format-Volume Clear-Disk Remove-Partition Initialize-Disk Resize-Partition Stop-Computer
    Restart-Computer Remove-LocalUser
"""
_KEPT_NAMES = {name.lower(): name for name in _KEPT.split()}
#: A shortened parameter is the first of these that it starts.
_SWITCHES = "recurse force whatif confirm append file directory raw nonewline noclobber passthru"
_VALUED = """
    path literalpath filepath destination newname filter include exclude value name id uri outfile
    pattern erroraction ea encoding itemtype childpath depth tail totalcount inputobject method
"""
_PARAMETERS = _SWITCHES.split() + _VALUED.split()
_KEYWORDS = ("if", "elseif", "else", "try", "catch", "finally", "while", "do", "for", "function")
_PRINT = "printf '%s\\n' "
_NAME_TEST = re.compile(
    r"""(?:\$_\.)?(?:(?:Full|Process)?Name|Extension|Path|CommandLine|Id) -(eq|like|match) """
    r"""['"]?([\w.*-]+)['"]?(?: -and (?!.* -x?or ).*)?""",
    re.IGNORECASE,
)


class _Parameters:
    def __init__(self, words: list[Word]) -> None:
        self.named: dict[str, list[Word]] = {}
        self.positional: list[list[Word]] = []
        last: list[Word] = []
        waiting = False
        for word in words:
            if word.continues or waiting:
                last.append(word)
                waiting = False
            elif word.bare and word.text.lower() in ("-rf", "-fr", "/s"):
                self.named["recurse"] = []
            elif word.bare and word.text[:1] == "-":
                short, _, value = word.text[1:].lower().partition(":")
                name = next((full for full in _PARAMETERS if full.startswith(short)), short)
                if value != expansion("false"):
                    given = [(word.parts[0][0].partition(":")[2], False), *word.parts[1:]]
                    last = self.named[name] = [Word(given)] if value else []
                waiting = not value and name in _VALUED.split()
            elif not (word.bare and word.text.lower() in ("/q", "/f", "/y")):
                last = [word]
                self.positional.append(last)

    def take(self, *names: str) -> list[Word]:
        """The value of one of these parameters, or else the next positional one."""
        given = [word for name in names for word in self.named.get(name, [])]
        return given or (self.positional.pop(0) if self.positional else [])

    def paths(self) -> str:
        wildcards = "literalpath" not in self.named
        return " ".join(
            each(w.path(wildcards)) for w in self.take("path", "literalpath", "filepath")
        )

    def tests(self) -> str:
        """-Filter, -Include and -Exclude, as `find` spells them."""
        wanted = self.named.get("filter", []) + self.named.get("include", [])
        names = " -o ".join(f"-iname {word.plain()}" for word in wanted)
        tests = [f"'(' {names} ')'"] if wanted else []
        tests += [f"'!' -iname {word.plain()}" for word in self.named.get("exclude", [])]
        tests += [f"-type {kind[0]}" for kind in ("file", "directory") if kind in self.named]
        return " ".join(tests)


def value_of(code: str) -> str:
    """The word that stands for what some bash code prints."""
    return f'"$( {code} )"'


def _code_in(word: Word) -> str:
    """The reverse of `value_of`; nothing for a word that is not one group."""
    is_group = len(word.parts) == 1 and word.parts[0][1] and word.text.startswith('"$( ')
    return word.text[4:-3] if is_group else ""


def translate(words: list[Word], piped: bool, read: Callable[[str], str]) -> str:
    """`piped`: it gets the output of another command. `read` translates nested text."""
    first, rest = words[0], words[1:]
    name = first.text.lower().replace("\\", "/").rpartition("/")[2].removesuffix(".exe")
    blocks = "; ".join(word.block for word in words if word.block)
    if rest and rest[0].bare and rest[0].text == "=":
        return _assignment(first, rest[1:], read)
    if name == "foreach" and not piped and rest and blocks:
        return _loop(rest[0].text, blocks)
    group = _code_in(rest[0]) if rest and not piped else ""
    if name == "if" and group and len(rest) == 2:
        return f"if {group}; then {blocks or ':'}; fi"
    if name in ("-not", "!") and group.startswith("test ") and len(rest) == 1:
        return f"! {group}"
    if any(word.text.lower() == ".downloadstring" for word in rest):
        return f"curl {rest[-1].plain()}"
    if name in _KEYWORDS or first.block:
        return f"{{ : {' '.join(word.plain() for word in rest)} >/dev/null; {blocks or ':'}; }}"
    if not first.bare and len(words) > 1 and not rest[0].continues and "/" in first.path():
        return " ".join([first.path(False), *map(_native, rest)])  # after the call operator
    if not first.bare or first.parts[:1] == [(first.text, True)]:
        return _PRINT + " ".join(each(word.plain()) for word in words)
    if name in ("cmd", "powershell", "pwsh"):
        code = nested_text([word.text for word in rest])
        return f"( {read(code)} )" if code else ":"
    parameters = _Parameters(rest)
    if "whatif" in parameters.named:
        return ":"
    cmdlet = _CMDLETS.get(name, name)
    if cmdlet == "where-object":
        name = name_filter(words).strip("*")
        return f"grep -i -e {quote(name)}" if name else "sort"
    if name == "robocopy" and {"/mir", "/purge"} & {word.text.lower() for word in rest}:
        folders = " ".join(word.path(False) + "/" for word in rest[:2])
        return (
            ":" if "/l" in (word.text.lower() for word in rest) else f"rsync -a --delete {folders}"
        )
    if cmdlet == "foreach-object":
        return f"while read psitem; do {blocks or ':'}; done"
    if cmdlet == "invoke-expression" and rest and not any(code for _, code in rest[0].parts):
        return f"{{ {read(rest[0].text)}; }}"
    code = _on_files(cmdlet, parameters, piped) or _on_others(cmdlet, parameters, piped)
    native = " ".join([_KEPT_NAMES.get(name) or Word([(name, False)]).plain(), *map(_native, rest)])
    return code or (f"{{ {native}; {blocks}; }}" if blocks else native)


def name_filter(words: list[Word]) -> str:
    """A glob that fits all that this Where-Object lets through; nothing if it tests no name."""
    if _CMDLETS.get(words[0].text.lower(), words[0].text.lower()) != "where-object":
        return ""
    condition = " ".join(word.source or word.text for word in words[1:])
    test = _NAME_TEST.fullmatch(" ".join(condition.split()))
    if not test:
        return ""
    operator, name = test.groups()
    if operator.lower() == "match":
        return "" if "*" in name else f"*{name.replace('.', '?')}*"
    return "*" + name


def nested_text(args: list[str]) -> str:
    """The command in `pwsh -Command ...` or `cmd /c ...`."""
    for at, argument in enumerate(args):
        if argument.lower() in ("/c", "//c", "/k", "-c", "-command"):
            return " ".join(args[at + 1 :]).replace("%USERPROFILE%", "$HOME")
    return args[0] if len(args) == 1 and " " in args[0] else ""


def _native(word: Word) -> str:
    return word.path(False) if word.bare else word.plain()


def _is_value(word: Word) -> bool:
    return not word.bare or any(is_code for _, is_code in word.parts[:1])


def _assignment(target: Word, value: list[Word], read: Callable[[str], str]) -> str:
    name = target.text.strip('"${}').partition(":")[0]
    if not value:
        return ":"
    if all(_is_value(word) and (word.continues or word is value[0]) for word in value):
        code = " ".join(word.path(False) for word in value)
    else:
        code = value_of(translate(value, False, read))
    if not name.isidentifier() or not _is_value(target):
        return f": {code}"
    if len(value) == 1 and _code_in(value[0]).startswith(_PRINT):  # @('a', 'b')
        return f"{name}=($( {_code_in(value[0])} ))"
    if len(value) > 1 and value[1].continues:
        return f"{name}=({code})"
    return f"export {name}={code}" if name.isupper() else f"{name}={code}"


def _loop(header: str, body: str) -> str:
    """The header has been read as the values `$name`, `in` and what follows."""
    start, found, items = header.partition(" 'in' ")
    name = start.rpartition("{")[2].rstrip('[@]}"')
    if not found or not name.isidentifier():
        return f"{{ {body}; }}"
    items = items.removesuffix(' )"')
    return f"for {name} in {items}; do {body}; done"


def _on_files(cmdlet: str, parameters: _Parameters, piped: bool) -> str:
    named = parameters.named
    if cmdlet in ("remove-item", "get-childitem"):
        paths = parameters.paths()
        if paths.lower().startswith("'env:"):
            variable = paths[5:].replace("'", "").strip("/*")
            return f"printenv {variable}" if cmdlet == "get-childitem" else ":"
        if cmdlet == "get-childitem" and parameters.positional:
            named["filter"] = parameters.take()
        depth = "" if "recurse" in named else "-maxdepth 1"
        tests = parameters.tests()
        if cmdlet == "get-childitem":
            return f"find {paths or '.'} {'' if '*' in paths else '-mindepth 1'} {depth} {tests}"
        remove = "rm -r" if "recurse" in named else "rm"
        if tests and paths:
            return f"find {paths} {depth} {tests} -exec {remove} {{}} +"
        more = " ".join(word.path() for words in parameters.positional for word in words)
        return f"xargs {remove}" if piped and not paths else f"{remove} -- {paths} {more}"
    if cmdlet in ("copy-item", "move-item"):
        sources = parameters.paths()
        target = " ".join(word.path(False) for word in parameters.take("destination", "newname"))
        if cmdlet == "copy-item":
            return f"cp -r -- {sources} {target}"
        return f"mv {'' if 'force' in named else '-n'} -- {sources} {target}"
    if cmdlet in ("set-content", "add-content"):
        appends = cmdlet == "add-content" or "append" in named or "noclobber" in named
        paths = parameters.paths()
        value = " ".join(word.plain() for word in parameters.take("value")[:1])
        return f"cat {'>>' if appends else '>'} {paths or '/dev/null'} <<< {value or 'input'}"
    if cmdlet == "new-item":
        is_folder = any(word.text.lower().startswith("d") for word in named.get("itemtype", []))
        program = "mkdir -p" if is_folder else "truncate -s 0" if "force" in named else "touch"
        return f"{program} {parameters.paths()}"
    if cmdlet == "join-path":
        pieces = parameters.take("path") + parameters.take("childpath") + parameters.take()
        return "echo " + "/".join(word.path(False) for word in pieces)
    if cmdlet == "select-string":
        pattern = " ".join(f"-e {word.plain()}" for word in parameters.take("pattern"))
        return f"grep -i {pattern} {parameters.paths()}"
    program = {
        "set-location": "cd",
        "push-location": "pushd",
        "clear-content": "truncate -s 0",
        "get-content": "cat",
        "get-item": "ls -d",
        "test-path": "test -e",
    }.get(cmdlet, "")
    return f"{program} {parameters.paths()}" if program else ""


def _on_others(cmdlet: str, parameters: _Parameters, piped: bool) -> str:
    def given(*names: str) -> str:
        return " ".join(word.plain() for word in parameters.take(*names))

    if cmdlet == "stop-process":
        by_name = "name" in parameters.named
        return f"pkill {given('name')}" if by_name else "xargs kill" if piped else ":"
    if cmdlet == "get-process":
        names = given("name")
        return ":" if "id" in parameters.named else f"pgrep {names}" if names else "ps"
    if cmdlet == "invoke-webrequest":
        saved = f"-o {given('outfile')}" if "outfile" in parameters.named else ""
        return f"curl {saved} {given('uri')}"
    if cmdlet == "invoke-expression":
        return "sh" if piped else f"eval {given()}"
    if cmdlet == "write-output":
        return f"echo {given()}"
    return {
        "sort-object": "sort",
        "pop-location": "popd",
        "get-location": "pwd",
        "new-temporaryfile": "mktemp",
    }.get(cmdlet, "")
