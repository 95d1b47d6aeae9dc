"""The scripts of package.json, as npm, pnpm, yarn, bun and the tools that chain them run them."""

from __future__ import annotations

import os

from recipes.engines.shell.arguments import Arguments, words
from recipes.engines.shell.command import Command, join_path
from recipes.engines.shell.interpreters import JAVASCRIPT_ENDINGS
from recipes.engines.shell.pathname_expansion import expand_glob, matches
from recipes.engines.shell.tasks.script_manifest import ScriptManifest
from recipes.engines.shell.tasks.step import (
    TaskStep,
    UnreadableFile,
    check_step_count,
    file_exists,
    find_file,
    read_file,
)
from recipes.engines.shell.wrappers.prefixes import PNPM_AND_YARN_COMMANDS

_DIRECTORY_OPTIONS = ("--prefix", "-C", "--dir", "--cwd")
_FILTER_OPTIONS = ("--workspace", "--filter", "-F", "--scope")
_VALUED = " ".join([*_DIRECTORY_OPTIONS, *_FILTER_OPTIONS, "--loglevel --registry --concurrency"])
_RUN = ("run", "run-script", "rum", "urn")
_SHORTHANDS = {"test": "test", "t": "test", "tst": "test", "start": "start", "stop": "stop"}
_INSTALL_SCRIPTS = words("preinstall install postinstall preprepare prepare postprepare")
_PACK_SCRIPTS = words("prepack prepare postpack")
#: a package manager's own command -> the project's scripts that it runs
_LIFECYCLES = {
    **dict.fromkeys(("install", "i", "ci"), _INSTALL_SCRIPTS),
    "pack": _PACK_SCRIPTS,
    "publish": ("prepublishOnly", *_PACK_SCRIPTS, "publish", "postpublish"),
    "version": ("preversion", "version", "postversion"),
}
#: These run a script of the same name, if there is one.
_NOT_BUILT_IN = words("build dev deploy lint setup start test")
_BUN_COMMANDS = words("test build x add remove update link pm init create upgrade exec")
_CHAINERS = ("run-s", "run-p", "npm-run-all")
_MONOREPO_TOOLS = ("turbo", "lerna")
_MAX_WORKSPACES = 100


class _PackageCall:
    """A package manager's command line.

    verb:      its own command; `run` also for `npm test` and `yarn lint`.
    operands:  what follows. After `run`, the script's name and its arguments.
    filters:   the names or folders of the workspaces to run in.
    """

    def __init__(self, command: Command) -> None:
        self.program = command.name
        self._valued = _VALUED
        if self.program == "npm":
            self._valued = _VALUED + " -w"
        self.options = self._split(command.args)
        self.filters: list[str] = []
        operands = self._past_workspace(self.options.operands)
        self.verb = operands[0] if operands else ""
        self.operands = operands[1:]
        if self.verb in _RUN:
            self.verb = "run"
            self.operands = self._past_options(self.operands)
        elif self._is_script_name(self.verb):
            self.operands = [_SHORTHANDS.get(self.verb, self.verb), *self.operands]
            self.verb = "run"
        elif self.program == "yarn" and not self.verb:
            self.verb = "install"
        self.filters += filter(None, self.options.values("-w", *_FILTER_OPTIONS))

    def _split(self, args: list[str]) -> Arguments:
        """npm takes every option before `--` for itself. The others stop at the script's name."""
        takes_all = self.program in ("npm", *_MONOREPO_TOOLS)
        return Arguments(args, self._valued, clusters=False, permute=takes_all)

    def _past_options(self, operands: list[str]) -> list[str]:
        if self.program in ("npm", *_MONOREPO_TOOLS):
            return operands
        rest = self._split(operands)
        self.options.options += rest.options
        return rest.operands

    def _past_workspace(self, operands: list[str]) -> list[str]:
        """Take in `yarn workspace NAME`, `yarn workspaces` and `yarn workspaces foreach`."""
        if self.program != "yarn" or len(operands) < 3:
            return operands
        if operands[0] == "workspace":
            self.filters.append(operands[1])
            return operands[2:]
        if operands[0] == "workspaces" and operands[1] in ("run", "foreach"):
            self.filters.append("*")
            return self._past_options(operands[2:])
        return operands

    def _is_script_name(self, word: str) -> bool:
        if not word or word in _LIFECYCLES:
            return False
        if self.program == "npm":
            return word in _SHORTHANDS
        if self.program == "bun":
            return word not in _BUN_COMMANDS
        return word in _SHORTHANDS or word in _NOT_BUILT_IN or word not in PNPM_AND_YARN_COMMANDS

    @property
    def runs_scripts(self) -> bool:
        """Whether it may run scripts of the project."""
        if self.options.has("--help", "-h", "-g", "--global"):
            return False
        if self.verb != "run" or not self.operands:
            return self.verb in _LIFECYCLES
        return self.program != "bun" or not self.operands[0].endswith(JAVASCRIPT_ENDINGS)

    @property
    def is_recursive(self) -> bool:
        """Whether it runs in every workspace that no filter leaves out."""
        everywhere = self.options.has("--workspaces", "-ws", "-r", "--recursive")
        return everywhere or self.program in _MONOREPO_TOOLS


def package_steps(command: Command) -> list[TaskStep] | None:
    """The scripts that a package manager would run. None if the call names none."""
    if command.name in _CHAINERS:
        return _chained_steps(command)
    if command.name == "node":  # `node --run NAME`, which has no pre and post scripts
        command = command.stand_in(["npm", "run", "--ignore-scripts", *command.args[1:]])
    call = _PackageCall(command)
    if not call.runs_scripts:
        return None
    folder = join_path(command.cwd, call.options.value(*_DIRECTORY_OPTIONS) or ".")
    packages = _selected(_nearest_package(folder, command), call, command)
    if call.verb in _LIFECYCLES:
        return _lifecycle_steps(packages, call)
    name, *args = call.operands
    if args[:1] == ["--"] and command.name in ("yarn", "bun"):
        del args[0]
    steps = []
    for package in packages:
        steps += _script_steps(package, name, args, call)
    check_step_count(steps)
    return steps or None


def _nearest_package(folder: str, command: Command) -> ScriptManifest:
    return ScriptManifest(find_file(("package.json",), folder, command, upwards=True), command)


def _script_steps(
    package: ScriptManifest, name: str, args: list[str], call: _PackageCall
) -> list[TaskStep]:
    """A script between its pre and post scripts, which get no arguments."""
    main = _named_steps(package, [name], args)
    has_modern_yarn = call.program == "yarn" and os.path.exists(package.folder + "/.yarnrc.yml")
    if not main or has_modern_yarn or call.options.has("--ignore-scripts"):
        return main
    return _named_steps(package, ["pre" + name]) + main + _named_steps(package, ["post" + name])


def _named_steps(
    package: ScriptManifest, names: list[str], args: list[str] | None = None
) -> list[TaskStep]:
    steps = []
    for name in names:
        code = package.scripts.get(name)
        if isinstance(code, str):
            step = package.step(name, code, args or [])
            for key, value in package.table("config").items():
                step.env[f"npm_package_config_{key}"] = str(value)
            steps.append(step)
    return steps


def _lifecycle_steps(packages: list[ScriptManifest], call: _PackageCall) -> list[TaskStep] | None:
    """The project's own scripts in `npm install` and the like. Those of dependencies are not."""
    scripts = _LIFECYCLES[call.verb]
    rest = Arguments(call.operands, _VALUED)
    if call.options.has("--ignore-scripts") or rest.has("--ignore-scripts"):
        return None
    if scripts is _INSTALL_SCRIPTS and rest.operands:  # it adds a package
        return None
    if call.verb == "version" and not call.operands:  # it only prints
        return None
    return [step for package in packages for step in _named_steps(package, list(scripts))]


def _chained_steps(command: Command) -> list[TaskStep]:
    """The scripts that npm-run-all's patterns name, where `*` stands for one part of a name."""
    package = _nearest_package(command.cwd, command)
    call = _PackageCall(command.stand_in(["npm"]))
    steps = []
    for task in Arguments(command.args, "--max-parallel --npm-path").operands:
        pattern, *args = [word for word in task.split() if word != "--"] or [""]
        for name in package.scripts:
            same_depth = "**" in pattern or name.count(":") == pattern.count(":")
            if same_depth and matches(pattern, name):
                steps += _script_steps(package, name, args, call)
        check_step_count(steps)
    return steps


def _selected(root: ScriptManifest, call: _PackageCall, command: Command) -> list[ScriptManifest]:
    """The packages that the call runs in."""
    if not call.filters and not call.is_recursive:
        return [root]
    if any(name.startswith("!") for name in call.filters):
        raise UnreadableFile("its filter leaves packages out")
    paths = []
    for pattern in _workspace_patterns(root, command):
        # Any depth would search node_modules too.
        paths += expand_glob(pattern.replace("**", "*") + "/package.json", root.folder) or []
    packages = [
        ScriptManifest(join_path(root.folder, path), command) for path in paths[:_MAX_WORKSPACES]
    ]
    if not call.filters:
        return packages
    return [one for one in packages if any(_fits(name, one, root) for name in call.filters)]


def _fits(selector: str, package: ScriptManifest, root: ScriptManifest) -> bool:
    """Whether a filter picks the package: by its name, with or without a scope, or its folder."""
    selector = selector.removesuffix("...")
    name = str(package.fields.get("name", ""))
    if matches(selector, name) or selector == name.rpartition("/")[2]:
        return True
    return matches(join_path(root.folder, selector), package.folder)


def _workspace_patterns(root: ScriptManifest, command: Command) -> list[str]:
    pnpm_file = root.folder + "/pnpm-workspace.yaml"
    listed: object = root.table("workspaces").get("packages") or root.fields.get("workspaces")
    if file_exists(pnpm_file, command):
        from recipes.engines.simple_yaml import parse_yaml

        workspace = parse_yaml(read_file(pnpm_file, command)) or {}
        listed = workspace.get("packages")
    if not isinstance(listed, list):
        return []
    return [pattern for pattern in listed if isinstance(pattern, str)]
