"""The scripts of composer.json."""

from __future__ import annotations

from recipes.engines.shell.arguments import Arguments, words
from recipes.engines.shell.command import Command, join_path
from recipes.engines.shell.tasks.script_manifest import ScriptManifest
from recipes.engines.shell.tasks.step import TaskStep, find_file

_AUTOLOAD_EVENTS = words("pre-autoload-dump post-autoload-dump")
#: Composer's own command -> the events whose scripts it runs
_EVENTS = {
    **dict.fromkeys(("install", "i"), ("pre-install-cmd", *_AUTOLOAD_EVENTS, "post-install-cmd")),
    **dict.fromkeys(
        ("update", "u", "upgrade", "require", "remove"),
        ("pre-update-cmd", *_AUTOLOAD_EVENTS, "post-update-cmd"),
    ),
    **dict.fromkeys(("dump-autoload", "dumpautoload"), _AUTOLOAD_EVENTS),
}
#: `@php` and `@composer` name programs. Any other `@name` is a script.
_PROGRAMS = ("@php", "@composer")


def composer_steps(command: Command) -> list[TaskStep] | None:
    """The scripts that Composer would run. None if the call names none."""
    arguments = Arguments(command.args, "-d --working-dir --timeout")
    operands = arguments.operands
    is_run = arguments.starts_with("run") or arguments.starts_with("run-script")
    if is_run:
        operands = operands[1:]
    if not operands or arguments.has("-h", "--help", "-l", "--list", "--no-scripts"):
        return None
    folder = join_path(command.cwd, arguments.value("-d", "--working-dir") or ".")
    manifest = ScriptManifest(
        find_file(("composer.json",), folder, command, upwards=False), command
    )
    name, *args = operands
    if name in _EVENTS and not is_run:
        if arguments.has("--dry-run"):
            return []
        return [step for event in _EVENTS[name] for step in _script_steps(manifest, event, [])]
    if name not in manifest.scripts:
        return None
    return _script_steps(manifest, name, args)


def _script_steps(manifest: ScriptManifest, name: str, args: list[str]) -> list[TaskStep]:
    """A script is a line or a list of lines. One that calls a PHP method is left out."""
    lines = manifest.scripts.get(name)
    if not isinstance(lines, list):
        lines = [lines]
    env: dict[str, str] = {}
    steps = []
    for line in lines:
        if not isinstance(line, str) or "::" in line.partition(" ")[0]:
            continue
        first, _, rest = line.partition(" ")
        if first == "@putenv":
            variable, _, value = rest.partition("=")
            env[variable] = value
            continue
        if first in _PROGRAMS:
            line = line[1:]
        elif first.startswith("@"):
            line = f"composer run-script {first[1:]} -- {rest}"
        step = manifest.step(name, line, args)
        step.env = dict(env)
        steps.append(step)
    return steps
