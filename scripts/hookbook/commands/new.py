"""Start a recipe of your own in the project's copied tree, and register it.

examples:
  hookbook new keep-migrations --event PreToolUse --tool Edit --tool Write
  hookbook new greet --event SessionStart
"""

from __future__ import annotations

import json
import re
from argparse import ArgumentParser, Namespace

from common.events import EVENTS, WORKTREE_EVENTS, ToolEvent
from common.runtime import wire
from common.text import did_you_mean
from hookbook import catalog, hook_entries, sample_events
from hookbook.console import CommandError, Console
from hookbook.copying.project_copy import ProjectCopy

MAX_REPLIES_LISTED = 6
_INDENT = "    "
_TEMPLATE = '''\
"""Say here, in one line, what this recipe does."""

from __future__ import annotations

import os
import sys

if __name__ == "__main__":  # run alone, from any folder
    sys.path.insert(0, os.path.join(os.path.dirname(__file__), ".."))

from common import reply
from common.events import {event}
from common.option import Option
from common.recipe import Recipe

TYPE_CHECKING = False
if TYPE_CHECKING:
    from common.context import Context
    from common.reply import Reply
    from common.stage import Stage

recipe = Recipe(
    "{name}",
    __doc__,
    options={{
        "text": Option("", "What to say. Empty says nothing."),
    }},
)


@recipe.on(
    {event},{tools}
)
def handle(
    event: {event},
    context: Context,
) -> Reply | None:
    # Return None to say nothing. See common/reply.py for what {event} takes:
    # {takes}
    return reply.{helper}(context.options["text"])


@recipe.scenario
def scenario(stage: Stage) -> None:
    stage.configure(recipe.name, text="Hello.")
    answer = stage.send(
        "{event}",
        "a sample event",
{fields}
    )
    stage.expect("Hello." in answer.stdout, "a greeting")


if __name__ == "__main__":
    recipe.main()
'''


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="lower-case words joined by hyphens")
    parser.add_argument("--event", required=True, help="the event that it answers")
    parser.add_argument("--tool", action="append", default=[], help="only this tool (repeatable)")


def run(args: Namespace, console: Console) -> int:
    _check_arguments(args)
    copy = ProjectCopy.for_update(console)
    file = copy.recipe_file(args.name)
    if args.name in (*catalog.names(), "engines") or file.exists():
        raise CommandError(f"the name {args.name} is taken. Choose another.")
    hook_entries.read_hooks(copy.settings_file)  # broken settings stop it before any change
    file.parent.mkdir(parents=True, exist_ok=True)
    try:
        file.write_bytes(source(args.name, args.event, args.tool).encode())
        copy.own.append(args.name)
        copy.update()
    except BaseException:  # a refused update must leave the tree as it was
        file.unlink(missing_ok=True)
        copy.remove_clutter()
        raise
    copy.install_packages()
    console.say(f"Wrote {file}, and registered it for {args.event}.")
    console.say(f"Try it: {console.command(f'try {args.name}')}")
    console.say(f"After changing its events or tools: {console.command('copy')}")
    return 0


def _check_arguments(args: Namespace) -> None:
    if not re.fullmatch(r"[a-z][a-z0-9]*(-[a-z0-9]+)*", args.name):
        raise CommandError("a name is lower-case words joined by hyphens, such as keep-migrations.")
    if args.event not in EVENTS:
        raise CommandError(f"{args.event} is no event.{did_you_mean(args.event, list(EVENTS))}")
    if args.event in WORKTREE_EVENTS:
        raise CommandError(
            f"a hook on {args.event} replaces the client's own worktrees, so an unfinished one "
            f"would break them. Copy worktree-placement and edit that instead."
        )
    if args.tool and not issubclass(EVENTS[args.event], ToolEvent):
        raise CommandError(f"{args.event} is not about one tool, so leave out --tool.")
    if not all(re.fullmatch(r"[\w.-]+\*?", tool) for tool in args.tool):
        raise CommandError("--tool takes one name, such as Bash, or a prefix, such as mcp__*.")


def source(name: str, event: str, tools: list[str]) -> str:
    """The source of a new recipe for one event."""
    tools_argument = ""
    if tools:
        tools_argument = f"\n{_INDENT}tools={_literal(tools, _INDENT)},"
    indent = _INDENT * 2
    fields = sample_events.fields(event, "", tools)
    field_lines = [f"{indent}{key}={_literal(value, indent)}," for key, value in fields.items()]
    replies = wire.takes(event)
    return _TEMPLATE.format(
        name=name,
        event=event,
        tools=tools_argument,
        takes=", ".join(replies[:MAX_REPLIES_LISTED]),
        helper="message" if "message" in replies else "compaction_instructions",
        fields="\n".join(field_lines),
    )


def _literal(value: object, indent: str) -> str:
    """Python source for a value. Trailing commas keep a host's formatter from joining its lines."""
    inner = indent + _INDENT
    if isinstance(value, dict) and value:
        lines = [f"{inner}{json.dumps(k)}: {_literal(v, inner)},\n" for k, v in value.items()]
        return "{\n" + "".join(lines) + indent + "}"
    if isinstance(value, list) and value:
        lines = [f"{inner}{_literal(item, inner)},\n" for item in value]
        return "[\n" + "".join(lines) + indent + "]"
    if isinstance(value, str):
        return json.dumps(value)  # for its double quotes
    return repr(value)
