"""The tool calls of a session that may be writing now, as stored between one hook and the next."""

from __future__ import annotations

import os
import time

from common import credentials, state
from common.fields import Fields
from recipes.engines.changes import locations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from common.events import Event, ToolCall, UserPromptSubmit

# Keys in `context.shared`.
RECORDER = "changes.recorder"  # a function that makes the `Recorder`
READERS = "changes.readers"  # the ids of the batch's calls that only read
UPCOMING = "changes.upcoming"  # the call that may write, once its snapshot has been taken
FAILED = "changes.failed"
MAX_LABEL_LENGTH = 400
#: A command that runs for longer gives the person time to save a file.
BRIEF_SECONDS = 3
_MAX_WAIT_SECONDS = 24 * 3600

RUNNING = "running"
WAITING = "waiting"  # for the person's permission
DOUBTFUL = "doubtful"  # it may have ended, and no hook was told
BACKGROUND = "background"
OVER = "over"  # it is listed until its batch ends

# How a call names a path.
FILE = "file"
RESTORED = "restored"  # git replaces it with a version that it holds
REMOVED = "removed"  # it may be a folder, whose files go
FILLED = "filled"  # it may be a folder, whose files are written


class WritingCall(Fields):
    """A call that may write, and what is known of it. Paths are real and absolute."""

    id: str = ""
    agent: str = ""
    batch: str = ""
    label: str = ""
    state: str = RUNNING
    started: float = 0.0
    timeout: float = 0.0
    #: The trees that it may change.
    roots: list[Any] = []
    #: {path: FILE, RESTORED, REMOVED or FILLED}
    named: dict[str, Any] = {}
    #: {a path that it writes: the paths that its content is made from}
    sources: dict[str, Any] = {}
    #: An edit tool, which changes nothing but what it names.
    is_edit: bool = False
    #: A skill's inline command. Those of one skill run at once, and no event reports their end.
    is_inline: bool = False
    is_reported: bool = False  # the client has reported its end
    in_shell: bool = False  # and the shell has not reported its start
    goes_on: bool = False  # in the background, after the call has returned
    #: If its start was not seen: the file time before which it cannot have changed anything.
    not_before: int = 0
    # See `effects.activities`.
    is_job: bool = False
    checks_out: bool = False
    stashes: bool = False
    applies_saved_work: bool = False

    @property
    def is_overdue(self) -> bool:
        allowed = self.timeout if self.state in (RUNNING, DOUBTFUL, OVER) else _MAX_WAIT_SECONDS
        return time.time() > self.started + allowed

    @property
    def awaits_shell(self) -> bool:
        return self.in_shell and self.state in (RUNNING, WAITING)

    def names(self, file: str, *, deleted: bool) -> bool:
        """Whether its effects include this change of a file."""
        if file in self.named:
            return True
        wanted = REMOVED if deleted else FILLED
        return any(self.named.get(folder) == wanted for folder in _folders_above(file))

    def sources_of(self, file: str) -> list[str]:
        """The files that it copies, moves or filters into this one."""
        for target in (file, *_folders_above(file)):
            if target in self.sources:
                return [source + file[len(target) :] for source in self.sources[target]]
        return []


def _folders_above(file: str) -> list[str]:
    folders = []
    while (parent := os.path.dirname(file)) != file:
        folders.append(parent)
        file = parent
    return folders


def store(session_id: str) -> state.Store:
    return state.Store(*locations.FOLDER, "calls", locations.session_name(session_id))


def load(session_id: str) -> list[WritingCall]:
    stored = store(session_id).load("open").get("calls")
    return list(map(WritingCall, stored)) if isinstance(stored, list) else []


def save(session_id: str, calls: list[WritingCall]) -> None:
    if not calls:
        store(session_id).delete("open")
        return
    rows = [{key: value for key, value in vars(call).items() if key != "raw"} for call in calls]
    store(session_id).save("open", {"calls": rows})


def in_flight(event: Event) -> bool:
    """Whether the event's agent has a writing call in a batch that has not ended."""
    calls = load(event.session_id)
    return any(call.agent == event.agent_id and call.state != BACKGROUND for call in calls)


def masked_label(text: str) -> str:
    """A command or a prompt as it is stored. It is masked first: half a secret passes for none."""
    return credentials.mask(text[: 10 * MAX_LABEL_LENGTH])[:MAX_LABEL_LENGTH]


def id_of(call: ToolCall) -> str:
    return state.safe_name(call.tool_use_id or ascii(call.tool_input))


def note_reader(event: Event, call: ToolCall) -> None:
    """Remember that a call writes nothing, so that its command need not be parsed again."""
    state.append(_readers_file(event), f"{id_of(call)}\n".encode())


def take_readers(event: Event) -> list[str]:
    """The ids that `note_reader` has noted since the agent's last batch."""
    try:
        with open(_readers_file(event), "rb") as file:
            noted = file.read()
        os.unlink(_readers_file(event))
    except OSError:
        return []
    return noted.decode(errors="replace").split("\n")


def _readers_file(event: Event) -> str:
    return store(event.session_id).path(state.safe_name(event.agent_id or "main") + ".readers")


def starts_turn(event: UserPromptSubmit) -> bool:
    """False for the client's own turns, and for the slash commands that Hookbook answers."""
    return event.from_person and not event.prompt.startswith("/hookbook:")
