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
from common.events import UserPromptSubmit
from common.recipe import Recipe
from recipes.engines.changes.limits import OPTIONS
from recipes.engines.changes.tracking import track

TYPE_CHECKING = False
if TYPE_CHECKING:
    from common.context import Context
    from common.reply import Reply
    from common.stage import Stage

MOST_NAMED = 20

recipe = Recipe("checkpoints", __doc__, default=True, order=20, options=OPTIONS)
track(recipe)


@recipe.on(UserPromptSubmit)
def tell_of_undo(event: UserPromptSubmit, context: Context) -> Reply | None:
    """Or the model would build on changes that are gone."""
    from common.text import first_few, one_line
    from recipes.engines.changes import calls, history, locations

    paths = history.undone_last_turn(locations.outermost(context.project.root), event.session_id)
    if not paths or not calls.starts_turn(event):
        return None
    files = first_few(paths, MOST_NAMED, one_line)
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
