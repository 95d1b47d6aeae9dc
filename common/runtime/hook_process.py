"""One hook process from stdin to exit: read the input, run recipes, and reply once."""

from __future__ import annotations

import os
import sys

from common import events
from common.config import Config
from common.context import launch_dir
from common.reply import Reply
from common.runtime import wire
from common.runtime.hosts.detection import host_of
from common.runtime.runner import GUARDED_EVENTS, Run, stop_unchecked
from common.runtime.signals import unwind_on_sigterm
from common.text import one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import NoReturn

    from common.declaration import Declaration
    from common.runtime.hosts.host import Host

_EVENT_NAME_SEARCH_BYTES = 4096
_MAX_CAUSE_LENGTH = 300


def run_alone(recipe: Declaration) -> NoReturn:
    """Answer the input on stdin with one recipe, without the dispatcher."""

    def add_recipe(run: Run) -> None:
        is_wanted = run.event.hook_event_name in recipe.events
        if is_wanted and (recipe.guard or not run.host.runs_only_guards):
            run.add(recipe.name, lambda _: recipe, guard=recipe.guard)

    answer_host(read_input("", lambda: recipe.guard), add_recipe)


def answer_host(host: Host, add_recipes: Callable[[Run], None]) -> NoReturn:
    """Run recipes for each of the host's events, print one reply, and raise SystemExit."""
    merged = Reply()
    for event in host.events():
        run = Run(event, host)
        add_recipes(run)
        merged += run.finish()
        if merged.decision == "deny":
            break
    _emit(host.render(merged))


def read_input(expected: str, guard_is_on: Callable[[], bool]) -> Host:
    """Set the process up as a hook, and read the input on stdin.

    Bad input ends the process with one line on stderr, and never with exit 2. If it was a call that
    a guard would have judged, the call is stopped. `expected` is the event's name, if known.
    """
    _set_up_process()
    data = sys.stdin.buffer.read(events.MAX_INPUT_BYTES + 1) if sys.stdin else b""
    try:
        return host_of(events.read_payload(data), expected)
    except events.BadInput as error:
        cause = one_line(str(error), _MAX_CAUSE_LENGTH)
    event_name = expected or _guarded_event_named_in(data)
    if event_name in GUARDED_EVENTS and guard_is_on():
        config = Config(launch_dir() or os.sep)
        output = wire.render(event_name, stop_unchecked(event_name, f"{cause}.", config))
    else:
        output = wire.Output(code=1)
    output.stderr = f"hookbook: {cause}"
    _emit(output)


def _set_up_process() -> None:
    unwind_on_sigterm(True)
    # Windows would look for programs in the current folder first. It spells the name this way.
    os.environ["NoDefaultCurrentDirectoryInExePath"] = "1"  # noqa: SIM112
    sys.stdout = sys.stderr  # a stray print would void the reply


def _guarded_event_named_in(data: bytes) -> str:
    """The guarded event that unreadable input seems to be, or "". If both, the one that denies."""
    start = data[:_EVENT_NAME_SEARCH_BYTES]
    for name in reversed(GUARDED_EVENTS):
        if f'"{name}"'.encode() in start:
            return name
    return ""


def _emit(output: wire.Output) -> NoReturn:
    unwind_on_sigterm(False)  # nothing is left to unwind
    for stream, text in ((sys.__stdout__, output.stdout), (sys.stderr, output.stderr)):
        if text and stream:
            # A worktree's path has to keep its bytes, even if they are not UTF-8.
            errors = "surrogateescape" if os.path.isabs(text) else "replace"
            stream.buffer.write(text.encode("utf-8", errors) + b"\n")
            stream.flush()
    raise SystemExit(output.code)
