"""Keeps what the agent's commands and edits overwrite, so that you can undo them.

It sees changes made by any means, the shell included, and brings back uncommitted work, untracked
files and `.env` after an `rm -rf` or a `git reset --hard`. It never touches the repository's index,
stash, refs or objects. List with `hookbook checkpoints`, and go back with `hookbook undo`.
"""

from __future__ import annotations

import os
import sys

if __name__ == "__main__":  # run alone, from any folder
    sys.path.insert(0, os.path.join(os.path.dirname(__file__), ".."))

from common import reply
from common.events import PostToolBatch, UserPromptSubmit
from common.recipe import Recipe
from recipes.engines.changes.limits import OPTIONS
from recipes.engines.changes.tracking import NEWS, track

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from common.context import Context
    from common.reply import Reply
    from common.stage import Stage

MAX_NAMED = 20
MAX_NAMED_IN_NEWS = 5

recipe = Recipe("checkpoints", __doc__, default=True, order=20, options=OPTIONS)
track(recipe)


@recipe.on(PostToolBatch, UserPromptSubmit)
def tell_of_losses(event: PostToolBatch | UserPromptSubmit, context: Context) -> Reply:
    """Tell both of work that a call has destroyed, and the person of what has no copy."""
    answer = reply.Reply()
    for news in context.shared.get(NEWS, ()):
        files = _listed(news["paths"], news["count"])
        if news["root"] != context.project.root:
            files += f" (in {_listed([news['root']], 1)})"
        if news["kind"] == "lost":
            command = context.command(_undo_words(news))
            answer += reply.message(
                f"hookbook: your uncommitted work in {files} was deleted or reverted during a "
                f"command that did not name it. To bring it back: {command}"
            )
            answer += reply.context(
                f"The user's uncommitted work in {files} was deleted or reverted while your "
                f"command ran. Tell the user. They can bring it back with: {command}"
            )
        elif news["kind"] == "uncopied":
            text = f"hookbook: {files} was replaced or deleted, and checkpoints hold no copy."
            answer += reply.message(text)
        else:
            answer += reply.message(f"hookbook: checkpoints hold no copy of {files}.")
    return answer


def _listed(paths: list[str], total: int) -> str:
    from common.text import one_line

    text = ", ".join(map(one_line, paths[:MAX_NAMED_IN_NEWS]))
    if total > MAX_NAMED_IN_NEWS:
        text += f" and {total - MAX_NAMED_IN_NEWS:,} more"
    return text


def _undo_words(news: dict[str, Any]) -> str:
    """The undo that brings back just the lost files, or the whole batch if they are many."""
    import shlex

    words = ["undo", "--yes", "--only"]
    if not news["is_sure"]:
        words.append("--force")
    words.append(news["checkpoint"])
    if news["count"] <= MAX_NAMED_IN_NEWS and all(map(str.isprintable, news["paths"])):
        words += [os.path.join(news["root"], path) for path in news["paths"]]
    return shlex.join(words)


@recipe.on(UserPromptSubmit)
def tell_of_undo(event: UserPromptSubmit, context: Context) -> Reply | None:
    """Tell the model which files an undo has changed, or it would build on what is gone."""
    from common.text import first_few, one_line
    from recipes.engines.changes import calls, history, locations

    paths = history.undone_last_turn(locations.outermost(context.project.root), event.session_id)
    if not paths or not calls.starts_turn(event):
        return None
    files = first_few(paths, MAX_NAMED, one_line)
    return reply.context(
        f"The user ran `hookbook undo`, which took these files back to an earlier state: {files}. "
        "Read them again before you rely on them."
    )


@recipe.scenario
def scenario(stage: Stage) -> None:
    stage.commit({".gitignore": ".env\n", "clean.sh": "git clean -fdxq\n"})
    stage.write(".env", "PORT=8000\n")
    stage.write("notes/plan.md", "An afternoon of thinking.\n")
    stage.show("You have a .env and notes/plan.md, and neither is in git.")
    stage.start("Tidy up the project.")
    stage.agent_runs("sh clean.sh")
    stage.expect(not (stage.root / ".env").exists(), "the files to be gone")
    shown = stage.hookbook("undo", "--yes").partition("\n\n")[0]
    stage.show(f"They are gone. You run `hookbook undo`:\n{shown}")
    back = all((stage.root / path).exists() for path in (".env", "notes/plan.md"))
    stage.expect(back and stage.read(".env") == "PORT=8000\n", "both files to be back")


if __name__ == "__main__":
    recipe.main()
