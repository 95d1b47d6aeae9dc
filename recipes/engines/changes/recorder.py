"""Bringing a session's record up to date: after a batch, at a prompt, after an interruption."""

from __future__ import annotations

import os
import time

from common import repository, state
from common.events import EDIT_TOOLS
from common.paths import is_within
from recipes.engines.changes import call_times, calls, early, intent, locations, steps
from recipes.engines.changes.call_times import Mark, Window
from recipes.engines.changes.limits import Limits
from recipes.engines.changes.scan import Look
from recipes.engines.changes.snapshot import Snapshot, lock
from recipes.engines.effects.effect import MOVE
from recipes.engines.effects.origins import brings_in_history

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from common.context import Context
    from common.events import (
        Interrupt,
        PostToolBatch,
        StopEvent,
        ToolCall,
        ToolEvent,
        UserPromptSubmit,
    )

_REMEMBERED_EVENTS = 40
_MOST_FOLDERS = 6
_MOST_LISTED = 1000
_USUAL_TIMEOUT_MS = 120_000
_REFUSED = "The user doesn't want to proceed"
_FAILED = "<tool_use_error>"


class Session:
    """The trees that a session has a record of, and the events that it has dealt with.

    Within `with`, no other process works on this session's record: a plugin and a copied tree may
    both be handling the same event.
    """

    def __init__(self, session_id: str, limits: Limits, trusts: Callable[[str], bool]) -> None:
        self.id, self.limits, self.trusts = session_id, limits, trusts
        self.left_out: list[str] = []
        self._store = state.session_store(locations.session_name(session_id))
        self._lock = self._store.lock("changes", timeout=25)

    @classmethod
    def of(cls, context: Context) -> Session:
        limits = Limits(context.config, context.recipe.name)
        return cls(context.event.session_id, limits, context.project.trusts)

    def __enter__(self) -> Session:
        self._lock.__enter__()
        stored = self._store.load("changes")
        self.roots, self.done = _texts(stored.get("roots")), _texts(stored.get("done"))
        return self

    def __exit__(self, failure: object, *details: object) -> None:
        try:
            if failure is None:
                done = self.done[-_REMEMBERED_EVENTS:]
                self._store.save("changes", {"roots": self.roots, "done": done})
        finally:
            self._lock.__exit__()

    def look(
        self, roots: list[str], own: list[Window], own_file: str, verify: bool = False
    ) -> None:
        """Look at these trees, and at those of the calls in `own_file`, which are over."""
        others = call_times.of_others(self.id, own_file)
        running = [call for batch in others.values() for call in batch]
        roots = [*roots, *(root for call in own for root in call.roots)]
        for root in filter(os.path.isdir, dict.fromkeys(roots)):
            with lock(root):
                snapshot = Snapshot.load(root, self.id)
                if not snapshot.looked and root in self.roots:
                    snapshot.renew_token()  # its record is lost, so anything may have changed
                for call in own:
                    if not call.noted and not call.edits:
                        call.start = call.earliest = snapshot.looked or call_times.FOREVER
                look = Look(snapshot, own + running, self.limits, self.trusts)
                look.whole(verify)
                if snapshot.unpruned_bytes > self.limits.store_bytes // 10:
                    from recipes.engines.changes import pruning

                    pruning.prune_project(root, self.limits)
                    snapshot.unpruned_bytes = 0
                    snapshot.save()
            self.left_out += look.left_out
            self.roots += [] if root in self.roots else [root]
        dead = [
            file
            for file, batch in others.items()
            if batch and all(c.is_long_dead() and set(c.roots) <= set(roots) for c in batch)
            if file != calls.file_of(self.id, "")  # it may wait any time for a subagent
        ]
        for file in filter(os.path.exists, [own_file, *dead]):
            calls.forget(file)

    def look_at_edits(self, root: str, files: list[str]) -> None:
        """Record what calls in flight have done to files that they name, without git."""
        running = [call for batch in call_times.of_others(self.id).values() for call in batch]
        with lock(root):
            look = Look(Snapshot.load(root, self.id), running, self.limits, self.trusts)
            look.only([locations.relative(root, file) for file in files])


def _texts(value: object) -> list[str]:
    return [item for item in value if isinstance(item, str)] if isinstance(value, list) else []


def take_baseline(context: Context, root: str) -> None:
    """The agent is about to work in a tree that this session has not seen."""
    with Session.of(context) as session:
        if not os.path.exists(locations.snapshot_file(root, session.id)):
            session.look([root], [], "")


def note_start(event: ToolEvent, context: Context) -> None:
    file = calls.file_of(event.session_id, event.agent_id)
    if context.earlier.decision == "deny":
        calls.write_mark(file, "start", id=calls.id_of(event), roots=[])
        return
    mark, named = _describe(event, context)
    for root in mark["roots"]:
        if not os.path.exists(locations.snapshot_file(root, event.session_id)):
            take_baseline(context, root)
    mark["held"] = early.copies(context, mark, named)
    listed = _listings(mark.pop("folders", []), mark["roots"], event.session_id)
    calls.write_mark(file, "start", **mark, named=named, listed=listed)


def _describe(call: ToolCall, context: Context) -> tuple[dict[str, Any], list[str]]:
    """A call's mark, without the earlier contents; and the paths that it names."""
    project = context.project
    mark: dict[str, Any] = {"id": calls.id_of(call), "label": calls.label_of(call, project.root)}
    meant = intent.Intent(call, project.cwd, context.shared)
    paths = [os.path.realpath(effect.path) for effect in meant.effects if effect.path]
    if call.tool_name in EDIT_TOOLS:
        roots = [root for file in paths if (root := locations.root_of(file, project.root))]
        return {**mark, "edits": paths or [""], "roots": roots}, paths if roots else []
    named = list(filter(os.path.lexists, dict.fromkeys(paths)))
    folders = [folder for command in meant.commands if (folder := command.path("."))]
    folders += [
        os.path.join(command.cwd, command.args[1])
        for command in meant.commands
        if command.name == "git" and command.args[:1] == ["-C"] and command.args[1:]
    ]
    entered = filter(None, map(repository.find_root, dict.fromkeys(folders)))
    roots = [locations.outermost(root) for root in (project.root, *entered)]
    inside = [file for file in named if is_within(file, project.root)]
    roots += filter(None, (locations.root_of(file, project.root) for file in inside))
    timeout = call.tool_input.get("timeout")
    mark.update(
        roots=list(dict.fromkeys(roots)),
        folders=[*folders, project.root, *map(os.path.dirname, paths)],
        imports=any(map(brings_in_history, meant.commands)),
        moves=any(effect.kind == MOVE for effect in meant.effects),
        timeout_ms=timeout if type(timeout) is int else _USUAL_TIMEOUT_MS,
    )
    return mark, named


def _listings(folders: list[str], roots: list[str], session_id: str) -> dict[str, list[str]]:
    """What is in those folders that gained or lost a file since the last look.

    A deletion leaves only its folder's time, which the call is likely to overwrite in these.
    """
    listed = {}
    for folder in list(dict.fromkeys(filter(None, folders)))[:_MOST_FOLDERS]:
        try:
            looked = os.stat(locations.snapshot_file(roots[0], session_id)).st_mtime_ns
            if os.stat(folder).st_mtime_ns >= looked:
                with os.scandir(folder) as entries:
                    names = [entry.name for _, entry in zip(range(_MOST_LISTED), entries)]
                listed.update({folder: names} if len(names) < _MOST_LISTED else {})
        except OSError:
            continue
    return listed


def after_batch(event: PostToolBatch, context: Context) -> list[str]:
    """Gives what was left out, as do the functions below."""
    file = calls.file_of(event.session_id, event.agent_id)
    key = event.calls[0].tool_use_id if event.calls else ""
    with Session.of(context) as session:
        noted = {call.id: call for call in call_times.read(file)}
        if not noted and key in session.done:
            return []
        session.done += [key] if key else []
        own = []
        for call in event.calls:
            name = calls.id_of(call)
            if name in noted:
                own.append(noted.pop(name))
                if str(call.tool_response).startswith(_REFUSED):
                    own[-1].refuse()
            elif _wrote_unnoted(call, context):
                own.append(_unnoted(call, context))
        for left_over in noted.values():
            left_over.give_up()
        session.look([], call_times.as_one_batch(own) + list(noted.values()), file)
        return session.left_out


def _wrote_unnoted(call: ToolCall, context: Context) -> bool:
    failed = str(call.tool_response).startswith(_FAILED)
    return not failed and intent.may_write(call, context.project.cwd, context.shared)


def _unnoted(call: ToolCall, context: Context) -> Window:
    """A call whose start no hook saw. It ran at some time since the last look."""
    return Window(Mark(_describe(call, context)[0]))


def at_start(context: Context) -> list[str]:
    from recipes.engines.changes import pruning

    root, file = locations.outermost(context.project.root), calls.file_of(
        context.event.session_id, ""
    )
    with Session.of(context) as session:
        pruning.prune_daily(root, session.limits)
        session.look([root], _given_up(file), file, verify=True)
        return session.left_out


def at_prompt(event: UserPromptSubmit, context: Context) -> list[str]:
    root, file = locations.outermost(context.project.root), calls.file_of(event.session_id, "")
    key = event.prompt_id and f"{event.prompt_id} {state.digest(ascii(event.prompt).encode())}"
    with Session.of(context) as session:
        if key in session.done:
            return []
        session.done += [key] if key else []
        if any(not call.is_long_dead() for call in call_times.read(file)):
            # The client reports a prompt as it is queued, so the call may still be running.
            calls.write_mark(file, "doubt")
        else:
            session.look([root], _given_up(file), file, verify=True)
        if calls.starts_turn(event):
            label = _masked(event.prompt) if session.limits.for_undo else ""
            step = steps.Step(steps.PROMPT, f"prompt-{time.time_ns()}", label)
            for known in session.roots:
                if os.path.exists(locations.snapshot_file(known, session.id)):
                    steps.append(steps.file_of(known, session.id), [step])
        return session.left_out


def _masked(prompt: str) -> str:
    """Before it is cut, or half a credential would pass for none."""
    from common import credentials

    return credentials.mask(prompt[: 10 * calls.LABEL_LENGTH])[: calls.LABEL_LENGTH]


def at_stop(event: StopEvent, context: Context) -> list[str]:
    """The agent stops with calls that no batch has reported."""
    file = calls.file_of(event.session_id, event.agent_id)
    with Session.of(context) as session:
        session.look([], _given_up(file), file)
        return session.left_out


def at_interrupt(event: Interrupt, context: Context) -> list[str]:
    """Esc ends the main agent's calls, and perhaps a subagent's."""
    file = calls.file_of(event.session_id, event.agent_id)
    with Session.of(context) as session:
        own, others = call_times.as_one_batch(call_times.read(file)), call_times.of_others(
            session.id, file
        )
        for call in own:
            if event.reason == "permission_denied":
                call.refuse()
            call.ended = call.ended or time.time_ns()
        roots = [root for batch in others.values() for call in batch for root in call.roots]
        session.look(roots, own, file)
        for other in filter(os.path.exists, others):
            calls.write_mark(other, "doubt")
        return session.left_out


def catch_up(session_id: str, root: str, limits: Limits, trusts: Callable[[str], bool]) -> None:
    """Record what calls in flight have done so far, or calls that no hook will ever report."""
    batches = call_times.of_others(session_id).values()
    if any(root in call.roots for batch in batches for call in batch):
        with Session(session_id, limits, trusts) as session:
            session.look([root], [], "")


def _given_up(file: str) -> list[Window]:
    found = call_times.as_one_batch(call_times.read(file))
    for call in found:
        call.give_up()
    return found
