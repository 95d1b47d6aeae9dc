"""What a session's transcript says was asked and done, from one pass in bounded memory.

Parsing is what takes time. So a row is sorted by a few of its bytes, and those of which only the
latest matter are kept as they are until the end.
"""

from __future__ import annotations

import os
import re
from collections import deque
from datetime import datetime, timezone

from common import fastjson
from common.events import EDIT_TOOLS
from common.fields import Fields
from recipes.engines.client import transcript
from recipes.engines.toolchain import invocation

TYPE_CHECKING = False
if TYPE_CHECKING:
    from recipes.engines.client.transcript import Row

MAX_PROMPTS = 400
MAX_FILES = 500
_PROMPT_END = 10_000  # more than can be shown, so that no secret is cut before it is masked
_MAX_RUNS, _MAX_RUN_BYTES, _MAX_UNANSWERED, _MAX_FORKS = 50, 200_000, 50, 5
_TASK_TOOLS = ("TaskCreate", "TaskUpdate", "TodoWrite")
_WATCHED = (*EDIT_TOOLS, *_TASK_TOOLS, "AskUserQuestion", "ExitPlanMode", "Bash")

_STRING = rb'("[^"\\]*(?:\\.[^"\\]*)*")'
_CALL = re.compile(rb'"name": ?"(%s)"' % "|".join(_WATCHED).encode())
_ID = re.compile(rb'"id": ?"([^"]*)"')
_PATH = re.compile(rb'_path": ?' + _STRING)
_COMMAND = re.compile(rb'"command": ?' + _STRING)
_RESULT_ID = re.compile(rb'"tool_use_id": ?"([^"]*)"')
_ERROR = re.compile(rb'"is_error": ?true')
_SAID_BY_PERSON = re.compile(rb'"type": ?"(?:user"|queued_command"|plan_)')
_REFUSED = "The user doesn't want to proceed with this tool use."


class TestRun:
    """A shell call that ran tests."""

    def __init__(self, command: str, row: Row) -> None:
        self.command, self.timestamp = command, row.timestamp
        self.failed = any(result.is_error for result in row.results)
        self.output = "".join(result.text for result in row.results)

    def is_after(self, moment: float) -> bool:
        when = datetime.fromtimestamp(moment, timezone.utc).isoformat(timespec="milliseconds")
        return self.timestamp[:23] > when[:23]


class _Outcome(Fields):
    """The parts of a tool's structured result that matter here."""

    answers: dict[str, object] = {}
    bashEditDiff: dict[str, object] = {}
    changedFiles: list[object] = []
    filePath: str = ""


class History:
    """`prompts` holds the first and the latest ones, and `dropped` counts those between.

    `files` are absolute paths, the most recently changed last.
    """

    def __init__(self, path: str, subagent: bool = False) -> None:
        self.prompts: list[str] = []
        self.dropped = 0
        self.files: dict[str, None] = {}
        self.plan = ""
        self.tasks = transcript.TaskList()
        self._subagent = subagent
        self._unanswered: dict[bytes, tuple[str, str]] = {}  # tool, and its path or command
        self._runs: deque[tuple[str, bytes]] = deque(maxlen=_MAX_RUNS)
        self._recent_rows: deque[bytes] = deque(maxlen=8)
        self._rewind_points: dict[bytes, int] = {}
        self._read(path)

    @property
    def last_test(self) -> TestRun | None:
        for command, line in reversed(self._runs):
            row = transcript.parse(line)
            run = TestRun(command, row)
            started = not run.failed or run.output.startswith("Exit code")
            in_background = "backgroundTaskId" in row.toolUseResult
            if started and not in_background and invocation.runs_tests(command, row.cwd):
                return run
        return None

    def _read(self, path: str, until: bytes = b"", forks: int = 0) -> None:
        for line in transcript.lines(path):
            if line.startswith(b'{"parentUuid"'):
                start = line.rfind(b'"uuid":') + len(b'"uuid":')
                self._recent_rows.append(line[start : start + 40])
            elif line.startswith((b'{"type":"api-', b'{"type":"call-')):  # copies of other rows
                continue
            if until and until in line:
                return
            if answered := _RESULT_ID.search(line):
                self._read_result(line, answered[1])
            elif call := _CALL.search(line):
                self._read_call(line, call)
            elif _SAID_BY_PERSON.search(line):
                row = transcript.parse(line)
                if row.isCompactSummary and not self.prompts and forks < _MAX_FORKS:
                    self._read_forked_from(row, path, forks)
                self._read_prompt(row)

    def _read_forked_from(self, summary: Row, path: str, forks: int) -> None:
        """A fork copies no row from before a compaction, but the summary names the original."""
        named = re.search(r"transcript at: .*[/\\]([\w-]+\.jsonl)", summary.text)
        if named and summary.uuid and named[1] != os.path.basename(path):
            original = os.path.join(os.path.dirname(path), named[1])
            self._read(original, summary.uuid.encode(errors="replace"), forks + 1)

    def _read_prompt(self, row: Row) -> None:
        plan = row.attachment.get("planFilePath")
        if isinstance(plan, str):
            self.plan = plan
        row.isSidechain = row.isSidechain and not self._subagent
        if prompt := row.prompt:
            if row.type == "user" and self._recent_rows:
                self._follow_rewind(row.parentUuid.encode(errors="replace"))
            self._add_prompt(prompt)

    def _follow_rewind(self, parent: bytes) -> None:
        """A prompt that goes on from just before an earlier one takes back all since then."""
        said, points = self.dropped + len(self.prompts), self._rewind_points
        for mark in self._recent_rows:
            points[mark.lstrip(b' "').partition(b'"')[0]] = said
        self._recent_rows.clear()
        kept = points.get(parent, said) if parent else said
        if kept < said:
            self.dropped = min(self.dropped, max(kept - 1, 0))
            del self.prompts[kept - self.dropped :]
        if len(points) > 16 * MAX_PROMPTS:
            self._rewind_points = dict(list(points.items())[-8 * MAX_PROMPTS :])

    def _add_prompt(self, text: str) -> None:
        if len(text) > 2 * _PROMPT_END:
            text = f"{text[:_PROMPT_END]}\n{text[-_PROMPT_END:]}"
        self.prompts.append(text)
        if len(self.prompts) > MAX_PROMPTS:
            del self.prompts[1]
            self.dropped += 1

    def _read_call(self, line: bytes, call: re.Match[bytes]) -> None:
        """The client writes one call a row, whose id stands before its name or after its input."""
        tool = call[1].decode()
        field = _COMMAND if tool == "Bash" else _PATH if tool in EDIT_TOOLS else None
        subject = _string(field.search(line, call.end())) if field else ""
        if tool == "TaskUpdate" and (b'"subject"' in line or b'"description"' in line):
            self.tasks.read(transcript.parse(line))
        if tool != "Bash" or invocation.may_run_tests(subject):
            for call_id in _ID.findall(line):
                self._unanswered[call_id] = tool, subject[:_PROMPT_END]
        while len(self._unanswered) > 2 * _MAX_UNANSWERED:  # each row has a message id too
            del self._unanswered[next(iter(self._unanswered))]

    def _read_result(self, line: bytes, call_id: bytes) -> None:
        tool, subject = self._unanswered.pop(call_id, ("", ""))
        if tool == "Bash" and len(line) < _MAX_RUN_BYTES:
            self._runs.append((subject, line))
        if b'"changedFiles"' in line:
            edits = _Outcome(transcript.parse(line).toolUseResult).bashEditDiff
            for path in _Outcome(edits).changedFiles:
                self._add_file(path)
        elif _ERROR.search(line):
            if b"the user said:" in line:
                self._read_refusal(transcript.parse(line))
        elif tool in EDIT_TOOLS:
            self._add_file(subject)
        elif tool in _TASK_TOOLS:
            self.tasks.read(transcript.parse(line))
        elif tool in ("AskUserQuestion", "ExitPlanMode"):
            outcome = _Outcome(transcript.parse(line).toolUseResult)
            self.plan = outcome.filePath or self.plan
            for question, answer in outcome.answers.items():
                self._add_prompt(f'(asked "{question}") {answer}')

    def _read_refusal(self, row: Row) -> None:
        for result in row.results:
            words = result.text.partition("the user said:")[2].partition("\n\nNote: The user")[0]
            if result.text.startswith(_REFUSED) and words.strip():
                self._add_prompt(words.strip())

    def _add_file(self, path: object) -> None:
        if isinstance(path, str) and path:
            self.files.pop(path, None)
            self.files[path] = None
            if len(self.files) > MAX_FILES:
                del self.files[next(iter(self.files))]


def _string(found: re.Match[bytes] | None) -> str:
    try:
        return str(fastjson.loads(found[1])) if found else ""
    except ValueError:
        return ""
