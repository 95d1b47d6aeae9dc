"""Lets /deploy and its like require a clean tree, a branch or a passing command.

A command whose requirements do not hold is stopped before the model sees it, and you are told what
is missing. The same goes when the agent calls it as a skill.
"""

from __future__ import annotations

import os
import sys

if __name__ == "__main__":  # run alone, from any folder
    sys.path.insert(0, os.path.join(os.path.dirname(__file__), ".."))

from fnmatch import fnmatchcase

from common import credentials, git, process, reply, repository
from common.events import PreToolUse, UserPromptExpansion
from common.option import Option
from common.recipe import Recipe
from common.text import count, did_you_mean, first_few, one_line
from recipes.engines.toolchain import locate

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

    from common.context import Context
    from common.reply import Reply
    from common.stage import Stage

_HOOK_SECONDS = 600
_MAX_NAMED_FILES = 5
_MAX_OUTPUT_LINES = 15
_MAX_OUTPUT_BYTES = 100_000
# Each requirement that a command may have, and what its value must be.
_REQUIREMENTS = {
    "clean": "true or false",
    "branch": "a name or a list of names",
    "command": "a string",
}

recipe = Recipe(
    "command-preconditions",
    __doc__,
    options={
        "commands": Option(
            {}, "For each command's name, what it needs: `clean`, `branch`, `command`.", items=dict
        ),
        "timeout": Option(
            120.0, "Seconds for a command's checks.", minimum=0.1, maximum=_HOOK_SECONDS - 60
        ),
    },
)


@recipe.on(UserPromptExpansion, timeout=_HOOK_SECONDS)
def check_slash_command(event: UserPromptExpansion, context: Context) -> Reply | None:
    """Block a command that the person typed, unless its requirements hold."""
    reason = _reason_to_stop(event.command_name, context)
    if not reason:
        return None
    return reply.block(reason, rule="precondition") + reply.hide_prompt()


@recipe.on(PreToolUse, tools=("Skill",), timeout=_HOOK_SECONDS)
def check_skill_call(event: PreToolUse, context: Context) -> Reply | None:
    """Deny a command that the agent calls as a skill, unless its requirements hold."""
    reason = _reason_to_stop(str(event.tool_input.get("skill", "")), context)
    if not reason:
        return None
    return reply.deny(reason, rule="precondition")


def _reason_to_stop(command_name: str, context: Context) -> str:
    """Say why the command may not run now. Empty if it may."""
    name = command_name.strip().lstrip("/")
    if not name or name.startswith("hookbook:"):
        return ""
    entries = _matching_entries(name, context.options["commands"])
    project = context.project
    root = project.root if project.trusted else project.session_root
    for requirements in entries:
        error = _config_error(requirements)
        if error:  # a mistyped requirement must not let a deployment through
            return f"Hookbook stopped /{name}, as its entry in hookbook.json is wrong: {error}"
        timeout = context.options["timeout"] / len(entries)
        unmet = unmet_requirements(requirements, root, timeout)
        if unmet:
            return "\n".join([f"Hookbook stopped /{name}.", *unmet])
    return ""


def _matching_entries(name: str, commands: Mapping[str, Any]) -> list[Mapping[str, Any]]:
    """The entries of the option `commands` for a name. "deploy" also covers ops:deploy."""
    spellings = (name, name.rpartition(":")[2])
    return [
        requirements
        for pattern, requirements in commands.items()
        if any(fnmatchcase(spelling, pattern.lstrip("/")) for spelling in spellings)
    ]


def _config_error(requirements: Mapping[str, Any]) -> str:
    """Say what is wrong with the way that one entry is written. Empty if nothing is."""
    for key, value in requirements.items():
        if key not in _REQUIREMENTS:
            hint = did_you_mean(key, list(_REQUIREMENTS))
            hint = hint or f" There are: {', '.join(_REQUIREMENTS)}."
            return f"{key} is no requirement.{hint}"
        if not _has_right_type(key, value):
            return f"{key} must be {_REQUIREMENTS[key]}."
    return ""


def _has_right_type(key: str, value: object) -> bool:
    if key == "clean":
        return isinstance(value, bool)
    if key == "branch" and isinstance(value, list):
        return all(isinstance(name, str) for name in value)
    return isinstance(value, str)


def unmet_requirements(requirements: Mapping[str, Any], root: str, timeout: float) -> list[str]:
    """Check the requirements in a trusted tree, and give a sentence for each that does not hold.

    One that cannot be checked does not hold.
    """
    problems = []
    try:
        if requirements.get("branch"):
            problems.append(_check_branch(requirements["branch"], root))
        if requirements.get("clean"):
            problems.append(_check_clean_tree(root))
    except git.GitError as error:
        return [f"The repository could not be checked: {one_line(str(error))}"]
    if requirements.get("command") and not any(problems):  # it is slow, so only if it can matter
        problems.append(_check_command(requirements["command"], root, timeout))
    return [problem for problem in problems if problem]


def _check_branch(wanted: str | list[str], root: str) -> str:
    patterns = [wanted] if isinstance(wanted, str) else wanted
    branch = repository.branch(root)
    if branch and any(fnmatchcase(branch, pattern) for pattern in patterns):
        return ""
    return f"It needs the branch {' or '.join(patterns)}, and you are on {branch or 'none'}."


def _check_clean_tree(root: str) -> str:
    status = git.status(root, untracked="normal", trusted=True)
    paths = [entry.path for entry in status.entries]
    if not paths:
        return ""
    names = first_few(paths, _MAX_NAMED_FILES, lambda path: one_line(path, 80))
    return f"It needs a clean tree, and git has {count(len(paths), 'change')}: {names}"


def _check_command(command: str, root: str, timeout: float) -> str:
    env = {**locate.environment(root, root), "CI": "true"}
    argv = process.shell(f"exec 2>&1\n{command}")
    try:
        result = process.run(argv, timeout=timeout, cwd=root, env=env, limit=_MAX_OUTPUT_BYTES)
    except (OSError, ValueError) as error:
        return f"`{command}` could not be started: {error}"
    if result.code == 0:
        return ""
    if result.timed_out:
        problem = f"It needs `{command}` to pass, which took more than {timeout:g} s"
    else:
        problem = f"It needs `{command}` to pass, which ended with status {result.code}"
    output = credentials.mask(result.text).strip().splitlines()[-_MAX_OUTPUT_LINES:]
    if not output:
        return f"{problem}."
    return "\n  ".join([f"{problem}:", *map(one_line, output)])


@recipe.scenario
def scenario(stage: Stage) -> None:
    stage.configure(recipe.name, commands={"deploy": {"clean": True, "branch": "main"}})
    stage.show("/deploy is set to need a clean tree on main.")
    stage.write("src/cart.py", "TAX = 0.2\n")
    answer = stage.send("UserPromptExpansion", "you type /deploy", command_name="deploy")
    stage.expect("src/" in answer.reason, "a stop that names the uncommitted work")
    stage.commit()
    answer = stage.send("UserPromptExpansion", "you commit, and try again", command_name="deploy")
    stage.expect(answer.silent, "silence")


if __name__ == "__main__":
    recipe.main()
