"""Writing and reading the lines of Hookbook's log."""

from common import reply
from common.events import Event
from common.runtime import log
from hookbook import log_reader


def logged_lines():
    return [line.raw for line in log_reader.LogReader().lines()]


def write_line(stage, event="PreToolUse", session="s1", root=None, said=None, error="", **fields):
    outcome = log.outcome("guard", 0.002, said or reply.Reply(), error)
    about = Event({"hook_event_name": event, "session_id": session})
    log.write(about, str(root or stage.root), {**fields, "recipes": [outcome]})
