"""Test runners as table rows: how each is recognised in a folder, and how it is started.

Nothing here runs a program; call it only for a trusted project.
"""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Mapping

from common import process
from common.paths import is_within
from recipes.engines.test_gate import javascript_package, python_runners
from recipes.engines.test_gate.project_files import find, has, is_member_match, read
from recipes.engines.test_gate.task_files import JUSTFILES, MAKEFILES
from recipes.engines.toolchain import tool_config


def _always(top: str, member: str) -> bool:
    return True


def _never(top: str, member: str) -> bool:
    return False


class Runner:
    """A way to run tests.

    `detect(folder, root)` gives the argv for a folder that uses this runner, else an empty list.
    `endings` are those of the files that it tests. `env` is added to the environment. Of a package
    `member` below the folder `top`, `includes(top, member)` says whether a run at the top includes
    the member's own suite, and `may_test(top, member)` whether it may test the member at all.
    """

    def __init__(
        self,
        name: str,
        endings: str,
        detect: Callable[[str, str], list[str]],
        *,
        includes: Callable[[str, str], bool] = _never,
        may_test: Callable[[str, str], bool] = _always,
        env: Mapping[str, str] | None = None,
    ) -> None:
        self.name = name
        self.endings = tuple(endings.split())
        self.detect = detect
        self.includes = includes
        self.may_test = may_test
        self.env = dict(env or {})


def _is_cargo_workspace(folder: str) -> bool:
    return re.search(r"^\[workspace[].]", read(folder, "Cargo.toml"), re.M) is not None


def _cargo_workspace_paths(folder: str, key: str) -> list[str]:
    return tool_config.strings(tool_config.table(read(folder, "Cargo.toml"), "workspace"), key)


def _cargo(folder: str, root: str) -> list[str]:
    if not has(folder, "Cargo.toml"):
        return []
    if _is_cargo_workspace(folder) and not _cargo_workspace_paths(folder, "default-members"):
        return ["cargo", "test", "--workspace", "--no-fail-fast"]
    return ["cargo", "test", "--no-fail-fast"]


def _is_tested_crate(top: str, member: str) -> bool:
    """Whether the command that `_cargo` gives for the top tests a crate below it."""
    if not _is_cargo_workspace(top) or _is_cargo_workspace(member):
        return False
    if defaults := _cargo_workspace_paths(top, "default-members"):
        return any(is_member_match(pattern, member, top) for pattern in defaults)
    excluded = [os.path.join(top, path) for path in _cargo_workspace_paths(top, "exclude")]
    return not any(is_within(member, os.path.normpath(path)) for path in excluded)


def _go(folder: str, root: str) -> list[str]:
    if not has(folder, "go.mod"):
        return []
    return ["go", "test", "-v", "./..."]  # with -v, the tests can be counted


def _wrapper_or(folder: str, wrapper: str, program: str) -> list[str]:
    """How to start a build tool: by its checked-in wrapper, which may lack its executable bit."""
    if executable := process.which(wrapper, folder):
        return [executable]
    if has(folder, wrapper):
        return process.shell('sh "$@"', os.path.join(folder, wrapper))
    return [program]


def _maven(folder: str, root: str) -> list[str]:
    if not has(folder, "pom.xml"):
        return []
    return [*_wrapper_or(folder, "mvnw", "mvn"), "--batch-mode", "--fail-at-end", "test"]


def _gradle(folder: str, root: str) -> list[str]:
    if not find(folder, "build.gradle*", "settings.gradle*"):
        return []
    options = ["--no-daemon", "--console=plain", "--continue"]
    return [*_wrapper_or(folder, "gradlew", "gradle"), *options, "test"]


def _rspec(folder: str, root: str) -> list[str]:
    if not has(folder, ".rspec") and not find(folder, "spec/**/*_spec.rb"):
        return []
    if has(folder, "Gemfile"):
        return ["bundle", "exec", "rspec"]
    return ["rspec"]


_DOTNET_TESTS = re.compile(r'(?i)<IsTestProject>true|"(?:Microsoft\.NET\.Test|xunit|nunit|mstest)')


def _dotnet(folder: str, root: str) -> list[str]:
    solutions = find(folder, "*.sln", "*.slnx")
    projects = find(folder, "*.??proj")
    test_projects = [file for file in projects if _DOTNET_TESTS.search(read(folder, file))]
    if not solutions and not test_projects:
        return []
    # A target is named only where there is a choice: the two test platforms spell it differently.
    if len(find(folder, "*.sln*") + find(folder, "*.*proj")) == 1:
        return ["dotnet", "test"]
    target = os.path.join(".", os.path.basename(min(solutions or test_projects)))
    if "Microsoft.Testing.Platform" in read(folder, "global.json") + read(root, "global.json"):
        option = "--solution" if solutions else "--project"
        return ["dotnet", "test", option, target]
    return ["dotnet", "test", target]


# make and just. In each pattern, %s is the target's name.

_MAKE_RULE = r"(?m)^(?:[\w.-]+ +)*%s(?: +[\w.-]+)* *::?(?![:=])"
_JUST_RECIPE = r"(?m)^@?%s(?: +(?:\*\$?\w+|\+?\$?\w+=(?:\"[^\"]*\"|'[^']*'|\S+)))* *:(?!=)"


def _with_test_target(program: str, text: str, pattern: str) -> list[str]:
    for target in ("test", "tests", "check"):
        if re.search(pattern % target, text):
            return [program, target]
    return []


def _make(folder: str, root: str) -> list[str]:
    return _with_test_target("make", read(folder, *MAKEFILES), _MAKE_RULE)


def _just(folder: str, root: str) -> list[str]:
    return _with_test_target("just", read(folder, *JUSTFILES), _JUST_RECIPE)


# Workspaces


def _is_maven_module(top: str, member: str) -> bool:
    first_folder = os.path.relpath(member, top).split(os.sep)[0]
    module = rf"<module>\s*(?:\./)?{re.escape(first_folder)}[\s/<]"
    return re.search(module, read(top, "pom.xml")) is not None


def _is_in_solution(top: str, member: str) -> bool:
    solutions = read(top, *find(top, "*.sln", "*.slnx"))
    return any(os.path.basename(file) in solutions for file in find(member, "*.??proj"))


def _may_test_python(top: str, member: str) -> bool:
    """Whether the top's suite has tests of the member's own. A mere folder of code has none."""
    if member == top or not has(member, *python_runners.PACKAGING_FILES):
        return True
    return bool(find(member, "**/test*.py", "**/*_test.py"))


_DOTNET_ENV = {
    "DOTNET_CLI_UI_LANGUAGE": "en",
    "DOTNET_NOLOGO": "1",
    "MSBUILDDISABLENODEREUSE": "1",
    "UseSharedCompilation": "false",
}
_JAVASCRIPT = ".js .jsx .mjs .cjs .ts .tsx .mts .cts .vue .svelte package.json"
_JVM = ".java .kt .groovy .scala"

# Of two rows with the same endings in one folder, the earlier wins.
RUNNERS = (
    Runner("pytest", ".py .pyi", python_runners.pytest_command, may_test=_may_test_python),
    Runner("unittest", ".py .pyi", python_runners.unittest_command, may_test=_may_test_python),
    Runner(
        "package script",
        _JAVASCRIPT,
        javascript_package.script_command,
        includes=javascript_package.runs_script_of,
        may_test=javascript_package.may_test,
    ),
    Runner("cargo", ".rs Cargo.toml", _cargo, includes=_is_tested_crate),
    Runner("go", ".go go.mod", _go),
    Runner("maven", f"{_JVM} pom.xml", _maven, includes=_is_maven_module),
    Runner("gradle", f"{_JVM} .gradle .kts", _gradle, includes=_always),
    Runner("rspec", ".rb .erb", _rspec),
    Runner("dotnet", ".cs .fs .vb proj", _dotnet, includes=_is_in_solution, env=_DOTNET_ENV),
    Runner("make", "", _make, includes=_always),
    Runner("just", "", _just, includes=_always),
)
