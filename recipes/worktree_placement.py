# /// script
# dependencies = ["GitPython>=3.1"]
# ///
"""Puts worktrees where you want them, ready to run, and never removes work.

`claude --worktree`, EnterWorktree and isolated subagents get a worktree beside the repository
instead of inside it, with your branch name, your setup command and ports of its own. A worktree or
a branch is removed only when nothing would be lost with it.
"""

from __future__ import annotations

import os
import sys

if __name__ == "__main__":  # run alone, from any folder
    sys.path.insert(0, os.path.join(os.path.dirname(__file__), ".."))

from common import reply
from common.events import (
    PreToolUse,
    SessionStart,
    SubagentStart,
    SubagentStop,
    WorktreeCreate,
    WorktreeRemove,
)
from common.git import GitError
from common.recipe import Recipe
from recipes.engines.client import exports
from recipes.engines.worktrees import naming
from recipes.engines.worktrees.records import Records, holding

TYPE_CHECKING = False
if TYPE_CHECKING:
    from common.context import Context
    from common.events import Event
    from common.reply import Reply
    from common.stage import Stage

# After the gates, to see whether one sends a subagent back to work.
recipe = Recipe(naming.RECIPE, __doc__, order=70, options=naming.OPTIONS)


@recipe.on(WorktreeCreate, timeout=1800)
def create(event: WorktreeCreate, context: Context) -> Reply | None:
    from recipes.engines.worktrees import client_options

    if client_options.has_rival(context.project, "WorktreeCreate"):
        return None  # two worktrees would be made, and one of them orphaned
    options = context.options if context.active else naming.CLIENTS_OWN
    try:
        from recipes.engines.worktrees import creation

        return reply.worktree(creation.create(context.project, event.name, options))
    except (naming.Refused, GitError) as error:
        return reply.block(f"hookbook: {error}")


@recipe.on(WorktreeRemove, timeout=900)
def remove(event: WorktreeRemove, context: Context) -> Reply | None:
    from recipes.engines.worktrees import removal

    try:
        removal.remove_for_client(context.project, event.worktree_path)
    except removal.Kept as why:
        return reply.block(f"hookbook kept {event.worktree_path}: {why}.", rule="worktree.kept")
    return None


@recipe.on(SessionStart, PreToolUse, tools=("Bash", "Monitor"))
def give_ports(event: Event, context: Context) -> Reply | None:
    project, shell = context.project, exports.Exports(context)
    if isinstance(event, SessionStart) and event.source != "compact":
        shell.connect()
    records, ours = Records(project.main), project.in_git and project.trusted
    ports = records.port_variables(project.root, context.options) if ours else {}
    if shell.connected:
        shell.set(project.cwd, exports.script(ports))
    if project.root == project.main or not context.once(f"{project.root} {event.agent_id}"):
        return None
    problem = records.get(project.root).problem
    told = ", ".join(f"{name}={value}" for name, value in ports.items())
    ports_note = f"This worktree has its own ports. Shell commands start with {told}."
    return (
        reply.message(problem)
        + reply.context(problem)
        + reply.context(ports_note if shell.connected and len(ports) > 1 else "")
    )


@recipe.on(SubagentStart, SubagentStop)
def note_agent(event: Event, context: Context) -> None:
    """So that `worktrees --prune` knows which subagents are done."""
    records, root = Records(context.project.main), context.project.root
    if records.get(root).name == f"agent-{event.agent_id}":
        done = isinstance(event, SubagentStop) and not context.earlier.decision
        records.update(root, **({"held": 0, "holder": 0} if done else holding()))


@recipe.scenario
def scenario(stage: Stage) -> None:
    stage.commit({".gitignore": ".env\n", ".worktreeinclude": ".env\n"})
    stage.write(".env", "KEY=1\n")
    answer = stage.send("WorktreeCreate", "claude --worktree feat/login", name="feat/login")
    place = stage.home / "shop.worktrees" / "feat+login"
    stage.expect(answer.stdout.strip() == str(place), "a worktree beside the repository")
    stage.expect((place / ".env").exists(), "the .env that .worktreeinclude names")
    (place / ".env").write_text("KEY=2\n")
    answer = stage.send("WorktreeRemove", "its .env was edited", worktree_path=str(place))
    stage.expect(".env" in answer.reason and place.exists(), "the worktree to stay")
    (place / ".env").write_bytes(b"KEY=1\n")
    stage.send("WorktreeRemove", "the edit was taken back", worktree_path=str(place))
    stage.expect(not place.exists(), "the worktree to go")
    stage.show("The worktree and its unused branch are gone.")


if __name__ == "__main__":
    recipe.main()
