"""One hook process from stdin to exit: run recipes in order, contain their crashes, reply once."""

from __future__ import annotations

import os
import sys
import time

from common import events, reply, state
from common.config import Config
from common.context import Context, launch_dir
from common.recipe import wants_tool
from common.reply import Reply
from common.runtime import asking, log, packages, wire
from common.text import one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    import signal
    from collections.abc import Callable
    from typing import Any, NoReturn

    from common.events import Event
    from common.recipe import Recipe
else:
    import _signal as signal  # `signal` would import `enum`

GUARD_SECONDS = 20  # if the client's timeout came first, the call would run unjudged
GUARDED_EVENTS = ("PreToolUse", "PreSkillShellCommand")
# Where the client shows a systemMessage, so that saying a thing once is enough.
_SHOWS_MESSAGES = (
    "SessionStart",
    "UserPromptSubmit",
    "PreToolUse",
    "PostToolUse",
    "PostToolUseFailure",
    "PostToolBatch",
    "Stop",
)


class _Overdue(BaseException):
    """Not an Exception, so that no handler in a recipe takes it for its own."""


class _Terminated(SystemExit):
    """SIGTERM. It unwinds the stack, so that drafts are removed and children ended."""


class Run:
    """Collects the replies of the recipes that run for one event."""

    def __init__(self, event: Event) -> None:
        self.event = event
        self.config = Config(_working_dir(event), launch_dir())
        self.reply = Reply()
        self._shared: dict[str, Any] = {}
        self._outcomes: list[dict[str, Any]] = []
        packages.activate()

    def add(
        self, name: str, load: Callable[[str], Recipe], guard: bool, active: bool = True
    ) -> None:
        """Run one recipe. Whatever goes wrong in it, even in loading it, stays in it."""
        started, trace, answer = time.perf_counter(), "", Reply()
        guarding = guard and self.event.hook_event_name in GUARDED_EVENTS
        try:
            _set_alarm(GUARD_SECONDS if guarding else 0)
            recipe = load(name)
            context = Context(recipe, self.event, self.config, self.reply, self._shared, active)
            for event_name, tools, handler in recipe.handlers:
                if event_name == self.event.hook_event_name and wants_tool(tools, self.event):
                    given = Reply() + handler(self.event, context)
                    if guarding:
                        given = asking.deny_if_nobody_answers(given, event_name, self.config)
                    wire.check(self.event, given)
                    answer += given
        except _Terminated:
            raise
        except (Exception, SystemExit, _Overdue) as error:
            _set_alarm(0)
            import traceback

            trace = traceback.format_exc()
            answer += self._failure(name, error, guarding)
        _set_alarm(0)
        self._outcomes.append(log.outcome(name, time.perf_counter() - started, answer, trace))
        self.reply += answer
        if "updated_input" in answer.parts:
            changed = {**self.event.raw, "tool_input": answer.parts["updated_input"]}
            self.event = events.from_payload(changed)
        if "updated_output" in answer.parts:
            self.event.raw["tool_response"] = answer.parts["updated_output"]

    def tell(self, line: str) -> None:
        """A line from Hookbook itself to the person."""
        self.reply += reply.message(f"hookbook: {line}")

    def finish(self) -> NoReturn:
        if self.event.hook_event_name in _SHOWS_MESSAGES:
            for problem in self.config.problems:
                if self._first_time(problem) or self.event.hook_event_name == "SessionStart":
                    self.tell(problem)
        if self._outcomes:
            self._record()
        emit(wire.render(self.event.hook_event_name, self.reply))

    def _record(self) -> None:
        event, details = self.event, self._shared.get(log.DETAILS)
        fields: dict[str, Any] = {}
        if isinstance(event, events.ToolEvent):
            fields["tool"] = event.tool_name[:200]
        if details is not None:
            fields["details"] = details
        try:
            log.write(event, self.config.project.root, {**fields, "recipes": self._outcomes})
        except OSError as error:  # the reply matters more than its record
            if details is not None and event.hook_event_name in ("SessionStart", "Stop"):
                self.tell(f"the log cannot be written, so events go unrecorded ({error}).")

    def _failure(self, name: str, error: BaseException, guarding: bool) -> Reply:
        from common import git, installation

        event_name = self.event.hook_event_name
        if isinstance(error, ModuleNotFoundError) and _has_packages(name):
            fix = installation.command("setup", in_session=True)
            text = f"{name} lacks the Python package '{error.name}'. Install it with: {fix}"
        elif isinstance(error, _Overdue):
            text = f"{name} took more than {GUARD_SECONDS} s."
        elif isinstance(error, git.GitError):
            text = f"{name} got no answer from git ({one_line(str(error), 300)})."
        elif isinstance(error, OSError) and state.is_unwritable(error):
            cause = error.strerror or str(error)
            doctor = installation.command("doctor", in_session=True)
            text = f"{name} cannot write its files ({cause}). Check: {doctor}"
        else:
            cause = one_line(f"{type(error).__name__}: {error}", 300)
            text = f"{name} failed ({cause}). Details: {installation.command('log --errors', True)}"
        if guarding:
            return unjudged(event_name, text, self.config)
        if event_name in events.WORKTREE_EVENTS:
            return reply.block(f"hookbook: {text}")
        if event_name in _SHOWS_MESSAGES and not self._first_time(text):
            return Reply()
        return reply.message(f"hookbook: {text}")

    def _first_time(self, text: str) -> bool:
        """If that cannot be remembered, it is told once a turn rather than at every call."""
        try:
            return state.session_store(self.event.session_id).claim(f"told {text}")
        except OSError:
            return self.event.hook_event_name in ("SessionStart", "Stop")


can_ask = asking.can_ask


def unjudged(event_name: str, cause: str, config: Config) -> Reply:
    """A guard's answer to a call that it could not judge."""
    return asking.deny_if_nobody_answers(reply.unchecked(cause), event_name, config)


def read_event(expected: str, guarded: Callable[[], bool]) -> Event:
    """The event on stdin. Bad input ends the process with one line on stderr, and never exit 2.

    If it was a call that `guarded()` says a guard would have judged, the person is asked.
    """
    signal.signal(signal.SIGTERM, _terminate)
    os.environ["NoDefaultCurrentDirectoryInExePath"] = "1"  # noqa: SIM112 (Windows spells it so)
    sys.stdout = sys.stderr  # a stray print would void the reply
    data = sys.stdin.buffer.read(events.MAX_INPUT_BYTES + 1) if sys.stdin else b""
    try:
        return events.parse(data)
    except events.BadInput as error:
        cause = one_line(str(error), 300)
    output = wire.Output(code=1)
    for name in GUARDED_EVENTS:
        if (name == expected if expected else f'"{name}"'.encode() in data[:4096]) and guarded():
            output = wire.render(name, unjudged(name, f"{cause}.", Config(launch_dir() or os.sep)))
    output.stderr = f"hookbook: {cause}"
    emit(output)


def run_alone(recipe: Recipe) -> NoReturn:
    run = Run(read_event("", lambda: recipe.guard))
    if run.event.hook_event_name in recipe.events:
        run.add(recipe.name, lambda _: recipe, recipe.guard)
    run.finish()


def emit(output: wire.Output) -> NoReturn:
    signal.signal(signal.SIGTERM, signal.SIG_DFL)  # nothing is left to unwind
    for stream, text in ((sys.__stdout__, output.stdout), (sys.stderr, output.stderr)):
        if text and stream:
            errors = "surrogateescape" if os.path.isabs(text) else "replace"  # a worktree's path
            stream.buffer.write(text.encode("utf-8", errors) + b"\n")
            stream.flush()
    raise SystemExit(output.code)


def _working_dir(event: Event) -> str:
    for folder in (event.cwd, launch_dir()):
        try:
            if os.path.isabs(folder) and b"\0" not in os.fsencode(folder):
                return folder
        except UnicodeError:
            continue
    try:
        return os.getcwd()
    except OSError:  # it was deleted
        return os.sep


def _has_packages(name: str) -> bool:
    from common import installation

    source = installation.recipe_file(name)
    return os.path.isfile(source) and bool(packages.required(source))


def _set_alarm(seconds: int) -> None:
    if sys.platform != "win32":
        signal.signal(signal.SIGALRM, _overdue)
        signal.alarm(seconds)


def _overdue(number: int, frame: object) -> NoReturn:
    raise _Overdue


def _terminate(number: int, frame: object) -> NoReturn:
    # Raised in a finaliser, it would be printed and then ignored.
    sys.unraisablehook = lambda _: os._exit(128 + number)
    raise _Terminated(128 + number)
