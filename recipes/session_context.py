# /// script
# dependencies = ["GitPython>=3.1"]
# ///
"""Tells the model what changed while it was away, and only that.

At the start: how far the branch is from its upstream, a merge or rebase in progress, and where the
last session on this branch left off. On a prompt: the time after a long gap, and a branch that was
switched underneath. It also names the session after its branch.
"""

from __future__ import annotations

import os
import sys
import time

if __name__ == "__main__":  # run alone, from any folder
    sys.path.insert(0, os.path.join(os.path.dirname(__file__), ".."))

from common import credentials, reply
from common.events import SessionStart, Stop, UserPromptSubmit
from common.fields import Fields
from common.option import Option
from common.recipe import Recipe
from common.text import count, first_few, one_line
from recipes.engines.briefing import handoff

TYPE_CHECKING = False
if TYPE_CHECKING:
    from common.context import Context
    from common.reply import Reply
    from common.stage import Stage
    from recipes.engines.briefing.branch_status import BranchStatus

recipe = Recipe(
    "session-context",
    __doc__,
    options={
        "gap_minutes": Option(60, "Tell the time after a pause this long. 0: never."),
        "handoff_days": Option(14, "For how long a session's note is handed on. 0: keep no notes."),
        "title": Option(True, "Name the session after its branch, unless you have named it."),
    },
)

_MINUTE = 60
_HOUR = 60 * _MINUTE
_DAY = 24 * _HOUR
_MAX_PROMPT_CHARS = 300
_MAX_ANSWER_CHARS = 600
_MAX_SENTENCE_CHARS = 400
_MAX_TITLE_CHARS = 80
_MAX_NAMED_CONFLICTS = 5
_GENERIC_BRANCHES = ("", "main", "master", "trunk", "develop")  # these say nothing of the work


class _LastTurn(Fields):
    """What the model could know at its last turn. The field names are a stored format."""

    at: float = 0.0
    root: str = ""
    branch: str = ""
    standing: str = ""  # the branch's status, in the words that the model was given
    asked: str = ""  # the first prompt on `branch`
    title: str = ""  # the last one that this recipe gave the session


@recipe.on(SessionStart)
def brief_at_start(event: SessionStart, context: Context) -> Reply | None:
    """Tell the model what is new about the branch, and where the last session left off."""
    project = context.project
    if event.source == "compact" or not project.in_git or not project.trusted:
        return None
    last = _load(context)
    status = _describe_status(context)
    lines = [_describe_switch(last, context)]
    if status != last.standing:
        lines.append(status)
    # A resumed session has a past of its own, and a cleared one asked for none.
    if event.source == "startup" and project.branch:
        lines.append(_describe_handoff(context))
    _save(context, last, standing=status)
    return reply.context(_join_lines(lines))


@recipe.on(UserPromptSubmit)
def brief_on_prompt(event: UserPromptSubmit, context: Context) -> Reply | None:
    """Tell the model of a long pause or a switched branch, and keep the title up to date."""
    if not event.from_person or context.earlier.decision:
        return None
    last = _load(context)
    status = last.standing
    first_prompt = last.asked
    lines = [_describe_pause(last, context)]
    switch = _describe_switch(last, context)
    if switch:
        status = _describe_status(context)
        first_prompt = ""
        lines += [switch, status]
    if context.options["handoff_days"] and not first_prompt:
        first_prompt = _excerpt(event.prompt, _MAX_PROMPT_CHARS)
    title = _title(event, last, context)
    _save(context, last, at=time.time(), standing=status, asked=first_prompt, title=title)
    answer = reply.context(_join_lines(lines))
    if title != last.title:
        answer = reply.session_title(title) + answer
    return answer


@recipe.on(Stop)
def leave_handoff(event: Stop, context: Context) -> None:
    """Store the note for the next session on this branch."""
    last = _load(context)
    _save(context, last, at=time.time())  # a branch that the agent switched to is no news
    max_age = context.options["handoff_days"] * _DAY
    if max_age and _branch(context) and event.last_assistant_message.strip():
        answered = _excerpt(event.last_assistant_message, _MAX_ANSWER_CHARS)
        handoff.save(
            context.project, event.session_id, asked=last.asked, answered=answered, max_age=max_age
        )


def _load(context: Context) -> _LastTurn:
    return _LastTurn(context.session.load(recipe.name))


def _save(context: Context, last: _LastTurn, **changes: object) -> None:
    """Store the changes, with the checkout and the branch as they are now."""
    place = {"root": context.project.root, "branch": _branch(context)}
    context.session.save(recipe.name, {**last.raw, **place, **changes})


def _branch(context: Context) -> str:
    """The current branch. Empty in an untrusted repository, whose text the model must not get."""
    if not context.project.trusted:
        return ""
    return context.project.branch


def _title(event: UserPromptSubmit, last: _LastTurn, context: Context) -> str:
    """The title that the branch gives the session, or else the one that it was given last."""
    branch = _branch(context)
    named_by_person = event.session_title not in ("", last.title)
    if not context.options["title"] or named_by_person or branch in _GENERIC_BRANCHES:
        return last.title
    name = branch.removeprefix("worktree-").replace("+", "/")
    return one_line(name, _MAX_TITLE_CHARS) or last.title


def _describe_pause(last: _LastTurn, context: Context) -> str:
    threshold = context.options["gap_minutes"] * _MINUTE
    pause = time.time() - last.at
    if last.at <= 0 or not threshold or pause < threshold:
        return ""
    now = time.strftime("%A %Y-%m-%d %H:%M %Z")
    return f"It is now {now}, {_in_words(pause)} after the last turn."


def _describe_switch(last: _LastTurn, context: Context) -> str:
    branch = _branch(context)
    if last.root != context.project.root or last.branch == branch:
        return ""
    old = one_line(last.branch) or "a detached HEAD"
    new = one_line(branch) or "a detached HEAD"
    return f"The checkout went from {old} to {new} since the last turn, so files may differ."


def _describe_status(context: Context) -> str:
    """Empty for a branch that is level with its upstream and in the middle of nothing."""
    from recipes.engines.briefing import branch_status

    status = branch_status.read(context.project)
    upstream = one_line(_describe_upstream(status), _MAX_SENTENCE_CHARS)
    return _join_lines([upstream, _describe_unfinished(status)])


def _describe_upstream(status: BranchStatus) -> str:
    if status.upstream_gone:
        return f"The upstream of {status.branch}, {status.upstream}, is gone."
    distances = []
    if status.ahead:
        distances.append(f"{count(status.ahead, 'commit')} ahead of")
    if status.behind:
        distances.append(f"{count(status.behind, 'commit')} behind")
    if not distances:
        return ""
    distance = " and ".join(distances)
    return f"The branch {status.branch} is {distance} {status.upstream}, as of the last fetch."


def _describe_unfinished(status: BranchStatus) -> str:
    sentences = []
    if status.operation:
        sentences.append(f"A git {status.operation} is in progress.")
    if status.conflicts:
        names = first_few(status.conflicts, _MAX_NAMED_CONFLICTS, lambda name: one_line(name, 100))
        sentences.append(f"There are unresolved conflicts in {names}.")
    return " ".join(sentences)


def _describe_handoff(context: Context) -> str:
    note = handoff.load(context.project, max_age=context.options["handoff_days"] * _DAY)
    if note is None or note.session == context.event.session_id:
        return ""
    lines = [f"For background only, the last session on this branch, {_in_words(note.age)} ago:"]
    if note.asked:
        lines.append(f'It was first asked: "{note.asked}"')
    lines.append(f'It last said: "{note.answered}"')
    return "\n".join(lines)


def _in_words(seconds: float) -> str:
    if seconds >= 2 * _DAY:
        return count(int(seconds // _DAY), "day")
    if seconds >= 2 * _HOUR:
        return count(int(seconds // _HOUR), "hour")
    return count(max(int(seconds // _MINUTE), 1), "minute")


def _excerpt(text: str, max_chars: int) -> str:
    """The start of a text on one line, with secrets masked."""
    return one_line(credentials.excerpt(text, max_chars), max_chars)


def _join_lines(lines: list[str]) -> str:
    return "\n".join(line for line in lines if line)


@recipe.scenario
def scenario(stage: Stage) -> None:
    stage.git("checkout", "--quiet", "--track", "-b", "fix/login", "main")
    stage.send("SessionStart", source="startup")
    answer = stage.prompt("Fix the login redirect.", "you ask for a fix, on the branch fix/login")
    stage.expect(answer.specific.get("sessionTitle") == "fix/login", "a title from the branch")
    stage.commit({"login.py": "REDIRECT = '/home'\n"})
    stage.stop(last_assistant_message="The redirect is fixed. Logout still has no test.")
    stage.session_id = "the-next-session"
    answer = stage.send("SessionStart", "a new session starts", source="startup")
    stage.expect("1 commit ahead" in answer.context, "the distance from the upstream")
    stage.expect("Logout still has no test" in answer.context, "the last session's note")
    stage.git("checkout", "--quiet", "main")
    answer = stage.prompt("Go on.", "you have switched to main in another terminal")
    stage.expect("from fix/login to main" in answer.context, "word of the switch")


if __name__ == "__main__":
    recipe.main()
