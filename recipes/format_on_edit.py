"""Formats what the agent wrote, with the project's own formatter.

It runs once after each batch of tool calls, and sees edits made through the shell too. It leaves
alone your own changes, what git brought in, and the untouched lines of a file that was not
formatted before. A syntax error goes to the model. No project config, no formatting.
"""

from __future__ import annotations

import os
import sys

if __name__ == "__main__":  # run alone, from any folder
    sys.path.insert(0, os.path.join(os.path.dirname(__file__), ".."))

from common import reply
from common.events import PostToolBatch
from common.option import Option
from common.recipe import Recipe
from recipes.engines.changes.tracking import track
from recipes.engines.envfile.tool_environment import LOAD_ENV

TYPE_CHECKING = False
if TYPE_CHECKING:
    from common.context import Context
    from common.reply import Reply
    from common.stage import Stage
    from recipes.engines.changes.queries import Change
    from recipes.engines.toolchain.tool import Workshop

MOST_ERRORS = 5


def _unknown_formatter(names: list[str]) -> str | None:
    from recipes.engines.formatting import formatters
    from recipes.engines.toolchain import tool

    return tool.unknown_among(names, formatters.FORMATTERS)


OPTIONS = {
    "commands": Option(
        {},
        'Your own formatters, such as `{"*.ex": "mix format"}`. The files are added as arguments. '
        'The last glob that fits wins, and `""` leaves its files alone.',
    ),
    "skip": Option([], "Formatters never to run, by name.", check=_unknown_formatter),
    "timeout": Option(20, "Seconds for all formatters after one batch.", minimum=1, maximum=50),
    "load_env": LOAD_ENV,
}
recipe = Recipe("format-on-edit", __doc__, default=True, order=30, options=OPTIONS)
track(recipe)


@recipe.on(PostToolBatch, timeout=90)
def format_batch(event: PostToolBatch, context: Context) -> Reply | None:
    from recipes.engines.toolchain.batch import written_in

    written = written_in(event, context)
    if not written:
        return None
    from recipes.engines.toolchain import agent_edits

    trees = agent_edits.by_tree(context, written, context.options["timeout"])
    return sum((_format(context, shop, changes) for shop, changes in trees), reply.Reply())


def _format(context: Context, shop: Workshop, changes: list[Change]) -> Reply:
    from recipes.engines.changes.queries import Rewriting, since_start
    from recipes.engines.formatting import format_edits
    from recipes.engines.toolchain import agent_edits

    # A file that is back to how the session found it stays so, or no edit could be taken back.
    differing = {change.file for change in since_start(context, shop.root)}
    work = agent_edits.work_for(
        shop,
        agent_edits.of_batch(context, shop, [one for one in changes if one.file in differing]),
        lambda edit: [format_edits.formatter_for(shop, edit.path, edit.after, context.options)],
    )
    errors = format_edits.format_edits(shop, work, lambda files: Rewriting(context, files)).errors
    context.shared.setdefault(agent_edits.UNPARSABLE, set()).update(errors)
    told = list(errors.values())[:MOST_ERRORS]
    if len(errors) > MOST_ERRORS:
        told.append("Nor: " + ", ".join(map(shop.shown, list(errors)[MOST_ERRORS:])))
    return reply.context("\n\n".join(told)) + reply.message(agent_edits.news(context, shop))


_TIDY = """\
import json, pathlib, sys
for file in map(pathlib.Path, sys.argv[1:]):
    try:
        file.write_bytes(json.dumps(json.loads(file.read_bytes())).encode() + b"\\n")
    except ValueError as error:
        sys.exit(f"{file}: {error}")
"""


@recipe.scenario
def scenario(stage: Stage) -> None:
    import shlex

    # The project brings its own formatter, so that this plays on any machine.
    stage.commit({"tidy.py": _TIDY})
    stage.env["PATH"] = os.path.dirname(stage.python) + os.pathsep + stage.env["PATH"]
    command = f"{shlex.quote(os.path.basename(stage.python))} tidy.py"
    stage.configure("format-on-edit", commands={"*.json": command})
    stage.start()
    stage.write("draft.json", '{"mine":   true}')
    stage.show("The project formats JSON with tidy.py. You save an untidy draft.json.")
    stage.agent_runs("""echo '{"tea":3,   "cake":4}' > prices.json""")
    prices = stage.read("prices.json")
    stage.expect(prices == '{"tea": 3, "cake": 4}\n', "prices.json to be formatted")
    stage.expect(stage.read("draft.json") == '{"mine":   true}', "your draft to be left alone")
    stage.show(f"prices.json now holds {prices.strip()}, and your draft is as you left it.")
    answer = stage.agent_writes("stock.json", '{"tea": }')
    stage.expect("could not format stock.json" in answer.context, "the syntax error to be told")


if __name__ == "__main__":
    recipe.main()
