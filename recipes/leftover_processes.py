# /// script
# dependencies = ["psutil>=5.9"]
# ///
"""Reports the servers and watchers that a session left running, or ends them.

The next session starts with a list of them, with their ports and memory. A process counts only if
it carries the session's random mark in its environment and started after the session did: never by
its name or port.
"""

from __future__ import annotations

import os
import sys

if __name__ == "__main__":  # run alone, from any folder
    sys.path.insert(0, os.path.join(os.path.dirname(__file__), ".."))

from common import reply
from common.events import SessionEnd, SessionStart
from common.option import Option
from common.recipe import Recipe
from common.text import one_line
from recipes.engines.client import exports
from recipes.engines.leftovers import marks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from common.context import Context
    from common.reply import Reply
    from common.stage import Stage

_USED_BY_PEOPLE = """
    tmux* screen zellij ssh-agent gpg-agent firefox* chrome chromium*
    code code-insiders codium cursor windsurf zed* sublime_text emacs* gvim idea* pycharm* soffice*
"""
OPTIONS = {
    "terminate": Option(False, "End them when you leave the client."),
    "keep": Option(
        _USED_BY_PEOPLE.split(),
        "Programs that are neither reported nor ended, along with all that they started. "
        "`*` matches any text.",
    ),
}
recipe = Recipe("leftover-processes", __doc__, options=OPTIONS)
_GOES_ON = ("clear", "resume")  # the person is still at work, and may be using the server


@recipe.on(SessionStart)
def mark_commands(event: SessionStart, context: Context) -> None:
    from recipes.engines.leftovers import marked_processes

    shell, project = exports.Exports(context, lapses=False), context.project
    if event.source != "compact" and shell.connect():
        pid, since = marked_processes.client()
        where = {"session": event.session_id, "project": project.main}
        mark = marks.new(**where, client=pid, client_since=since)
        marks.save([mark])
        shell.set(project.launch_dir, exports.script({marks.VARIABLE: mark.value}))


@recipe.on(SessionStart)
def report(event: SessionStart, context: Context) -> Reply | None:
    from recipes.engines.leftovers import marked_processes

    known = marks.load()
    gone = [m for m in known if (m.over or m.client) and not marked_processes.client_lives(m)]
    due = [mark for mark in known if not mark.told and (mark.over or mark in gone)]  # or it crashed
    if event.source == "compact" or not (due or gone):
        return None
    answer, running = reply.Reply(), marked_processes.find(due, context.options["keep"])
    for mark in due:
        mark.told, session = True, f"an earlier session in {one_line(mark.project)}"
        answer += reply.message(_listed(f"Hookbook ended what {session} left running", mark.ended))
        left = _listed(
            f"Still running from {session}", marked_processes.describe(running[mark.value], 2)
        )
        answer += reply.message(left)
        answer += reply.context(left if mark.project == context.project.main else "")
    marks.save(due, forgotten=gone)
    return answer


@recipe.on(SessionEnd)
def look(event: SessionEnd, context: Context) -> None:
    from recipes.engines.leftovers import marked_processes

    client = marked_processes.client()[0]
    # This client's earlier sessions count too: their servers outlived a /clear.
    ours = [
        mark
        for mark in marks.load()
        if mark.client == client
        and (marked_processes.client_lives(mark) if client else mark.session == event.session_id)
    ]
    running, leaving = (
        marked_processes.find(ours, context.options["keep"]),
        event.reason not in _GOES_ON,
    )
    ending = leaving and context.options["terminate"]
    for mark in ours:
        mark.over, mark.told = True, mark.told and not leaving
        if ending:
            mark.ended = marked_processes.describe(running[mark.value], 0.2 / len(ours))
    try:
        if ours:
            marks.save(ours, forgotten=[mark for mark in ours if not running[mark.value]], wait=0.3)
    finally:
        if ending:
            marked_processes.end([process for found in running.values() for process in found])


def _listed(heading: str, lines: list[str]) -> str:
    return "\n  ".join([f"{heading}:", *map(str, lines)]) if lines else ""


@recipe.scenario
def scenario(stage: Stage) -> None:
    stage.configure(recipe.name, terminate=True)
    stage.write("server.py", "import time\ntime.sleep(20)\n")
    stage.env["PYTHON"] = stage.python
    stage.send("SessionStart", source="startup")
    stage.shell_output('"$PYTHON" server.py >/dev/null 2>&1 &')
    stage.send("SessionEnd", "you leave, with `terminate` on", reason="prompt_input_exit")
    stage.session_id = "the-next-session"
    answer = stage.send("SessionStart", "the next session starts", source="startup")
    stage.expect("ended" in answer.message and "server.py" in answer.message, "a report of it")
    stage.expect("Still running" not in answer.message, "the process to be gone")


if __name__ == "__main__":
    recipe.main()
