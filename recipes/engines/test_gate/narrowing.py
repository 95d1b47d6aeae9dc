"""Whether an edit to a runner's config, or to the test command, selects fewer tests."""

from __future__ import annotations

import re

from common import fastjson
from recipes.engines.test_gate.runners import JUSTFILES, MAKEFILES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_FILTER = re.compile(
    r"(?<![\w-])(?:-[ktm]|-x(?= :?test)|-run|-skip|-short|-Dtest|-DskipTests|-Dmaven\.test\.[\w.]+"
    r"|--co|--lf|--(?:deselect|ignore|exclude|filter|grep|skip|tag|tests|only|changed|shard)[\w-]*"
    r"|--(?:collect-only|passWithNoTests|no-run|example|pattern|test(?:Name|Path|-name|-skip)[\w-]*))"
    r"""(?![\w-])(?:[= ](?:"[^"\n]*"|'[^'\n]*'|[^\s"',\]-][^\s"',\]]*))?|\|\| *\S+"""
    r"|; *(?:true|exit 0)\b"
)
# The word after one of these says how tests run or are reported, and is no path to run.
_TUNING = re.compile(
    r" (?:-[nW]|--?(?:timeout|cov\b|report|junit|dist|tb|color|log|max-?[wW]orkers)[\w-]*)"
    r" (?!-|\./\.\.\.|\S*(?:test|spec))\S+"
)
_RUNS_TESTS = re.compile(r"test|jest|mocha|spec|\bava\b|\btap\b|\btox\b")
# Setting up a runner names these, and narrows nothing.
_USUAL_CHOICE = re.compile(r"(?i)tests?|spec|src|lib|rootDir|py|java|[cm]?[jt]sx?|\b(?:jt|s|x)\b")
_USUAL_OMISSION = re.compile(
    r"node_modules|dist|build|coverage|\.?venv|\.(?:git|tox|next)|rootDir|configDefaults.exclude"
)


class Settings:
    """In files of these names, inside `section`: keys that leave tests out, or that choose them.

    More words under the first kind narrow the run, and so do fewer under the second.
    """

    def __init__(self, files: str, leave_out: str, choose: str = "(?!)", section: str = "") -> None:
        self.files, self.leave_out, self.choose, self.section = files, leave_out, choose, section


_SETTINGS = (
    Settings(
        r"\.?pytest\.(?:ini|toml)|pyproject\.toml|setup\.cfg|tox\.ini",
        "norecursedirs|addopts",
        "testpaths|python_(?:files|classes|functions)",
        section=r"(?ms)^\[(?:tool[.:])?pytest.*?(?=^\[|\Z)",
    ),
    Settings(
        r"conftest\.py",
        r"collect_ignore(?:_glob)?|pytest_ignore_collect|items(?:\[:\]|\.remove|\.pop)",
    ),
    Settings(
        r"jest\.config\.\w+|package\.json",
        "testPathIgnorePatterns|modulePathIgnorePatterns|passWithNoTests|testNamePattern",
        "testMatch|testRegex|roots",
    ),
    Settings(
        r"vite(?:st)?\.config\.\w+",
        "exclude|passWithNoTests|testNamePattern|dangerouslyIgnoreUnhandledErrors",
        "include",
        section=r"(?ms)\btest: *\{(?:[^\n]*\},?$|.*?^(?: {0,2}|\t)\}|.*)",
    ),
    Settings(r"\.mocharc\.\w+", "ignore|exclude|f?grep", "spec"),
    Settings(r"Cargo\.toml", r"(?:doc|auto)?tests?(?= *= *false)"),
    Settings(r"pom\.xml", r"<(?:skipTests|maven\.test\.[\w.]+|testFailureIgnore)(?=>true)"),
    Settings(
        r"pom\.xml",
        r"<(?:exclude|excludedGroups|skip)",
        r"<(?:include|groups)",
        section=r"(?s)maven-surefire-plugin(?:(?!<plugin>|maven-surefire-plugin).)*",
    ),
    Settings(
        r"build\.gradle(?:\.kts)?",
        r"exclude(?:Tags|TestsMatching|Categories)?|ignoreFailures|(?:isE|e)nabled(?= *= *false)",
        r"include(?:Tags|TestsMatching|Categories)?",
        section=r"(?ms)^[\w.<(\"']*[tT]est[\w>)\"'.]* *\{(?:[^\n]*\}$|.*?^\}|.*)",
    ),
)
_COMMAND_FILES = ("package.json", ".rspec", "hookbook.json", "hookbook.local.json")


def is_config(path: str) -> bool:
    name = path.rpartition("/")[2]
    has_commands = name in (*_COMMAND_FILES, *MAKEFILES, *JUSTFILES)
    return has_commands or any(re.fullmatch(settings.files, name) for settings in _SETTINGS)


def narrowed(path: str, old: str, new: str) -> Iterator[str]:
    """A sentence for each narrowing. A file that is absent is empty."""
    name = path.rpartition("/")[2]
    for settings in _SETTINGS:
        if re.fullmatch(settings.files, name):
            yield from (f"{path}: {line}" for line in _in_settings(settings, old, new))
    if name == ".rspec" and _filters(new) - _filters(old):
        yield f"{path}: added {', '.join(sorted(_filters(new) - _filters(old)))}"
    was, now = _commands(name, old), _commands(name, new)
    for key, command in was.items():
        if not _covers(now.get(key, ""), command):
            yield f"{path}: changed {key} from `{command}` to `{now.get(key, '')}`"
    if name.startswith("hookbook.") and now and not was:
        yield f"{path}: set the test command to `{now['command']}`"


def _in_settings(settings: Settings, old: str, new: str) -> Iterator[str]:
    old, new = (_section(settings, text) for text in (old, new))
    was, now = _values(settings.leave_out, old), _values(settings.leave_out, new)
    for key, words in now.items():
        if added := _unusual(words - was.get(key, set()), _USUAL_OMISSION):
            yield f"added to {key}: {' '.join(sorted(added))}"
    was, now = _values(settings.choose, old), _values(settings.choose, new)
    for key, words in now.items():
        if was[key] - words if key in was else _unusual(words, _USUAL_CHOICE):
            yield f"{key} is now {' '.join(sorted(words))}"


def _unusual(words: set[str], usual: re.Pattern[str]) -> set[str]:
    return {word for word in words if any(map(str.isalnum, usual.sub("", word)))}


def _section(settings: Settings, text: str) -> str:
    if settings.section:
        text = "\n".join(re.findall(settings.section, text))
    return re.sub(r"(?m)^[ \t]*(?:#|//).*|coverage: *\{[^}]{0,5000}\}", "", text)


def _values(keys: str, text: str) -> dict[str, set[str]]:
    """The words of each key's value: a list, or its line and those that are indented under it."""
    found: dict[str, set[str]] = {}
    for match in list(re.finditer(rf"(?<![\w.-])({keys})(?!\w)[\"']? *[:=>]? *", text))[:200]:
        rest = text[match.end() : match.end() + 5_000]
        before = text[text.rfind("\n", 0, match.start()) + 1 : match.start()]
        indent = len(before) - len(before.lstrip())
        extent = rf"\[(?:\"[^\"]*\"|'[^']*'|[^]\"'])*|[^\n<}}]*(?:\n[ \t]{{{indent + 1},}}.*)*"
        value = re.findall(extent, rest)[0]
        if match[1] == "addopts":
            words = _filters(re.sub(r"""["'],\s*["']""", " ", value))
        else:
            words = {word.rstrip("/") for word in re.findall(r"""[^\s"',\[\]()]+""", value)}
        found.setdefault(match[1].lstrip("<"), set()).update(words)
    return found


def _filters(command: str) -> set[str]:
    return set(_FILTER.findall(re.sub(r"(python[\d.]*|coverage run|\)) -m", r"\1", command)))


def _commands(name: str, text: str) -> dict[str, str]:
    """The test commands that a file defines, by name."""
    if name in (*MAKEFILES, *JUSTFILES):
        rules = re.findall(r"(?m)^@?(tests?|check)\b[^:=\n]*:(?!=)(.*(?:\n[ \t]+.*)*)", text)
        return {
            target: " && ".join(filter(None, map(str.strip, body.split("\n"))))
            for target, body in rules
        }
    if name not in _COMMAND_FILES:
        return {}
    try:
        document = fastjson.loads(text.encode())
        if name == "package.json":
            found = {k: v for k, v in document["scripts"].items() if re.match(r"test\b", k)}
        else:
            found = {"command": document["recipes"]["tests-must-pass"]["command"]}
    except (ValueError, RecursionError, KeyError, TypeError, AttributeError):
        return {}
    return {key: command for key, command in found.items() if isinstance(command, str)}


def _covers(new: str, old: str) -> bool:
    """Each step that ran tests is still there, with the same paths or none, and no new filter."""
    if "no test specified" in old:
        return True
    kept = [_operands(step) for step in re.split(r"&&|;", new) if not step.strip().startswith("-")]
    steps = list(filter(str.strip, re.split(r"&&|;", old)))
    for step in list(filter(_RUNS_TESTS.search, steps)) or steps:
        operands = _operands(step)
        if not step.strip().startswith("-") and operands not in kept and operands[:1] not in kept:
            return False
    return not _filters(new) - _filters(old)


def _operands(step: str) -> list[str]:
    """From the runner's name on, less the options: how it is started may change freely."""
    step = _TUNING.sub("", step)
    words = [w.lstrip("@") for w in step.split() if w[0] != "-" and "=" not in w and w != "run"]
    start = next((n for n, word in enumerate(words) if _RUNS_TESTS.search(word)), 0)
    return [word for word in words[start:] if not word.isdigit()]
