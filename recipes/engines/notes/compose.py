"""The notes as the model gets them: masked, and within the client's limit."""

from __future__ import annotations

import os

from common import state
from common.credentials import excerpt, mask
from common.paths import is_within
from common.project import Project
from common.text import clip, count, length, one_line, printable
from recipes.engines.changes import queries
from recipes.engines.notes import pinned
from recipes.engines.notes.session_history import History
from recipes.engines.test_gate import wording
from recipes.engines.test_gate.suite_verdict import Verdict

LIMIT = 9_000  # the client takes 10,000, and other recipes speak at SessionStart too
_PINNED, _TASKS, _FILES, _TEST = 3_000, 1_000, 900, 600
_LEAST = 300  # of a prompt; less would not be worth reading
_CUT = "\n[... cut ...]\n"
_HEADING = "Notes that Hookbook kept through the compaction, from the transcript and the project."


def notes(project: Project, session_id: str, transcript_path: str, agent_id: str = "") -> str:
    """Nothing, if there is nothing to restore. A subagent's come from its own transcript."""
    if agent_id:
        own = f"agent-{state.safe_name(agent_id)}.jsonl"
        transcript_path = os.path.join(os.path.splitext(transcript_path)[0], "subagents", own)
    history = History(transcript_path, subagent=bool(agent_id))
    sections = [
        pinned.section(project, _PINNED),
        _tasks(history),
        _plan(history),
        _files(history, project, "" if agent_id else session_id),
        _last_test(history, Verdict(session_id, project.root)),
    ]
    if not history.prompts and not any(sections):
        return ""
    branch = f"Branch: {_line(project.branch)}" if project.branch else ""
    rest = "\n\n".join(filter(None, [*sections, branch]))
    room = LIMIT - length(_HEADING) - length(rest) - 4
    who = "Your brief" if agent_id else "What the user said"
    return "\n\n".join(filter(None, [_HEADING, _prompts(history, who, room), rest]))


def _line(text: str, limit: int = 200) -> str:
    return one_line(excerpt(text, 2 * limit), limit)


def _prompts(history: History, who: str, room: int) -> str:
    """The first and the latest get two thirds of the room, if they need it. Then newer first."""
    if not history.prompts:
        return ""
    title = f"## {who}, word for word, oldest first (where two conflict, the later holds)"
    room -= length(title) + 60  # and the line about what is left out
    first, *later = history.prompts
    between = [text for text in reversed(dict.fromkeys(reversed(later))) if text != first]
    latest = later[-1:]
    between = [text for text in between if text not in latest]
    ends = [_clean(text) for text in (first, *latest)]
    middle: list[str] = []
    spare = room - min(sum(map(_cost, ends)), room * 2 // 3)
    for text in map(_clean, reversed(between)):
        if min(_cost(text), _LEAST) > spare:
            break
        spare -= min(_cost(text), _LEAST)
        middle.insert(0, text)
    ends = _share(ends, room - sum(min(_cost(text), _LEAST) for text in middle))
    middle = _share(middle, room - sum(map(_cost, ends)))
    missing = history.dropped + len(between) - len(middle)
    gap = [f"({count(missing, 'message')} left out here)"] if missing else []
    return "\n".join([title, _quote(ends[0]), *gap, *map(_quote, middle + ends[1:])])


def _clean(text: str) -> str:
    return mask(printable(text).strip())


def _quote(text: str) -> str:
    return f"<said>{text}</said>"


def _cost(text: str) -> int:
    return length(_quote(text)) + 1


def _share(texts: list[str], room: int) -> list[str]:
    """Short texts stay whole, and long ones get equal parts of what is left."""
    fitted = list(texts)
    for done, index in enumerate(sorted(range(len(texts)), key=lambda i: length(texts[i]))):
        fitted[index] = _shorten(texts[index], room // (len(texts) - done) - _cost(""))
        room -= _cost(fitted[index])
    return fitted


def _shorten(text: str, limit: int) -> str:
    """Both ends stay: after a pasted log, the request comes last."""
    if length(text) <= limit:
        return text
    half = (limit - len(_CUT)) // 2
    return clip(text, half)[:-1] + _CUT + clip(text[::-1], half)[-2::-1]


def _listed(title: str, items: list[str], limit: int) -> str:
    lines = [f"## {title}"]
    for shown, item in enumerate(items):
        line = f"- {_line(item)}"
        limit -= length(line) + 1
        if limit < 0:
            lines.append(f"- and {len(items) - shown:,} more")
            break
        lines.append(line)
    return "\n".join(lines) if items else ""


def _tasks(history: History) -> str:
    items = [
        f"{f'#{task.id} ' if task.id else ''}{task.subject} ({task.status.replace('_', ' ')})"
        for task in sorted(history.tasks.open, key=lambda task: task.status != "in_progress")
    ]
    return _listed("Open tasks", items, _TASKS)


def _plan(history: History) -> str:
    """Plan mode names the file before anything is written to it."""
    written = history.plan in history.files or os.path.isfile(history.plan)
    return f"The plan is in {_line(history.plan, 400)}" if written else ""


def _files(history: History, project: Project, session_id: str) -> str:
    """The record of changes also knows of shell edits and subagents, where it is kept."""
    recorded = [change.file for change in queries.changed_files(session_id)] if session_id else []
    latest_first = dict.fromkeys([*reversed(recorded), *reversed(history.files)])
    paths = [path for path in latest_first if path != history.plan]
    names = [
        os.path.relpath(path, project.root) if is_within(path, project.root) else path
        for path in paths
    ]
    return _listed("Files changed in this session, latest first", names, _FILES)


def _last_test(history: History, verdict: Verdict) -> str:
    """The agent's own run or that of tests-must-pass, whichever came later."""
    run = history.last_test
    if verdict.outcomes and not (run and run.is_after(verdict.time)):
        results = "\n".join(map(wording.result, verdict.outcomes))
        return f"## Last test run, by tests-must-pass\n{clip(results, _TEST)}"
    if not run:
        return ""
    ending = "\n".join(
        [line for line in _clean(run.output[-8_000:]).splitlines() if line.strip()][-8:]
    )
    status = "an error" if run.failed else "exit status 0"
    ending = clip(ending[::-1], _TEST)[::-1]
    return f"## Last test run\n`{_line(run.command)}` ended with {status}:\n{ending}"
