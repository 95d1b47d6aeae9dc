"""Which paths a search would hand to rm: the guard does the search itself, reading only."""

from __future__ import annotations

import os

from recipes.engines.effects.find import Selection, search
from recipes.engines.shell.arguments import Arguments, words
from recipes.engines.shell.command import join_path
from recipes.engines.shell.outputs import printed
from recipes.engines.shell.unknown import is_known, labels, placeholder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from recipes.engines.guard.judge import Judge
    from recipes.engines.shell.command import Command

#: They print some of the lines that they read, so all of those lines is an upper bound.
_PASS_THROUGH = words("xargs parallel read mapfile readarray sort uniq head tail tac tr tee")
_GREPS = ("grep", "egrep", "rg")
_GREP_VALUED = "-e -f -m -g -t --include --exclude --exclude-dir --glob --type"
_MAX_STAGES = 20
_MAX_LIST_BYTES = 100_000


def select(
    argument: str, command: Command, judge: Judge, each_file: bool = False
) -> Selection | None:
    """What an argument with one placeholder could stand for. None when that cannot be told.

    `each_file` wants files one by one even where whole trees are selected.
    """
    found, sources = labels(argument), command.sources(argument)
    if len(found) != 1 or len(sources) != 1:
        return None
    selection = _output(sources[0], judge, each_file or argument != placeholder(found[0]), 0)
    if selection is None or not all(map(is_known, selection.paths + selection.trees)):
        return None
    token = placeholder(found[0])
    return Selection(
        [argument.replace(token, path) for path in selection.paths],
        [argument.replace(token, path) for path in selection.trees],
    )


def _output(source: Command, judge: Judge, each_file: bool, stage: int) -> Selection | None:
    name = source.name
    if stage > _MAX_STAGES:
        return None
    if name == "find":
        return search(source, source.args, judge, each_file)
    if name in ("fd", "fdfind"):
        return search(source, _fd_as_find(source.args), judge, each_file=True)
    if name in _GREPS:
        return _grep(source, judge, stage)
    picks_lines = name == "awk" and len(source.args) == 1 and "{" not in source.args[0]
    if name in _PASS_THROUGH or source.argv == ["cat"] or picks_lines:
        return _input(source, judge, each_file, stage)
    if (text := printed(source)) is not None:
        return Selection(text.splitlines())
    if source.place is not None or not is_known(source.cwd):
        return None
    if name == "cat" and len(source.args) == 1:
        return _listed_in(source.args[0], source)
    if name == "ls":
        return _ls(source)
    return _git(source, judge) if name == "git" else None


def _input(source: Command, judge: Judge, each_file: bool, stage: int) -> Selection | None:
    stdin = source.stdin
    if stdin is None:
        return None
    if stdin.text is not None and is_known(stdin.text):
        return Selection(stdin.text.splitlines())
    if stdin.file and is_known(stdin.file):
        return _listed_in(stdin.file, source)
    feeders = stdin.commands or source.sources(stdin.file + (stdin.text or ""))
    return _output(feeders[0], judge, each_file, stage + 1) if len(feeders) == 1 else None


def _listed_in(file: str, reader: Command) -> Selection | None:
    """The names in a file, unless this command line may change it first."""
    path = reader.path(file)
    if path is None or not os.path.isfile(path) or os.path.getsize(path) > _MAX_LIST_BYTES:
        return None
    for step in reader.script.commands:
        written = [redirect.target for redirect in step.redirects if redirect.writes]
        if path in map(step.path, written + (step.args if step.name != "cat" else [])):
            return None
    with open(path, "rb") as opened:
        lines = os.fsdecode(opened.read()).splitlines()
    # Some readers split a line at spaces, and others do not.
    return Selection([*dict.fromkeys(name for line in lines for name in (line, *line.split()))])


def _grep(source: Command, judge: Judge, stage: int) -> Selection | None:
    arguments = Arguments(source.args, _GREP_VALUED)
    patterns = arguments.values("-e") or arguments.operands[:1]
    files = arguments.operands[0 if arguments.has("-e") else 1 :]
    if arguments.has("-l", "-L", "--files-with-matches"):
        return search(source, [*(files or ["."]), "-type", "f"], judge, each_file=True)
    lines = None if files else _input(source, judge, True, stage)
    if lines is None or len(patterns) != 1:
        return lines
    # Only plain patterns are applied; any other may select every line.
    choices = patterns[0].replace("\\|", "|").replace("\\.", ".").split("|")
    if arguments.has("-i", "-w", "-x", "-o") or any(c in "*+?[](){}\\" for c in "".join(choices)):
        return lines
    if "|" in patterns[0].replace("\\|", "") and source.name == "grep" and not arguments.has("-E"):
        return lines

    def is_match(line: str) -> bool:
        return any(choice in f"^{line}$" for choice in choices)

    kept = [line for line in lines.paths if is_match(line) != arguments.has("-v")]
    return Selection(kept, lines.trees)


def _ls(source: Command) -> Selection | None:
    arguments = Arguments(source.args)
    if arguments.has("-l", "-R"):
        return None
    names = []
    for operand in arguments.operands or ["."]:
        path = join_path(source.cwd, operand)
        if os.path.isdir(path) and not arguments.has("-d"):
            hidden = arguments.has("-a", "-A")
            names += [name for name in os.listdir(path) if hidden or not name.startswith(".")]
        else:
            names.append(operand)
    return Selection(names)


def _git(source: Command, judge: Judge) -> Selection | None:
    stakes = judge.stakes(source)
    call = stakes.git_call(source)
    repository = stakes.repository(call.directory)
    if repository is None or call.subcommand not in ("ls-files", "diff"):
        return None
    status = repository.status()
    if call.has("-o", "--others"):
        kinds = ["!!"] if call.has("-i", "--ignored") else ["??"]
        kinds += [] if call.has("--exclude-standard") else ["!!"]
    else:
        kinds = [code for code in status.values() if code not in ("??", "!!")]
        wanted = "D" if call.has("-d", "--deleted") and not call.has("-m", "--modified") else ""
        wanted = call.arguments.value("--diff-filter") or wanted
        if wanted.isupper():
            kinds = [code for code in kinds if set(code) & set(wanted)]
    # Committed files are left out: nothing is lost with them.
    specs = (call.operands or ["."]) if call.subcommand == "ls-files" else []
    entries = call.select(status, specs, repository.root)
    paths = [f"{repository.root}/{path}" for path, code in entries.items() if code in kinds]
    return Selection([os.path.relpath(path, os.path.realpath(source.cwd)) for path in paths])


def _fd_as_find(args: list[str]) -> list[str]:
    arguments = Arguments(args, "-e -t -d -E -S --extension --type --max-depth --exclude")
    pattern, *roots = arguments.operands or [""]
    tests = [] if arguments.has("-H", "--hidden", "-u") else ["!", "-path", "*/.*"]
    plain = pattern.replace("\\.", ".").strip("^$")
    if arguments.has("-g", "--glob"):
        tests += ["-iname", pattern]
    elif plain.strip(".") and not any(character in "*+?[](){}|\\" for character in plain):
        tests += ["-iname", "*" * (pattern[0] != "^") + plain + "*" * (pattern[-1] != "$")]
    extensions = arguments.values("-e", "--extension")
    if len(extensions) == 1:
        tests += ["-name", "*." + extensions[0].lstrip(".")]
    if kind := arguments.value("-t", "--type"):
        tests += ["-type", kind[0]] if kind[0] in "fd" else []
    return [*(roots or ["."]), "-mindepth", "1", *tests]
