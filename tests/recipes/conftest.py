import pytest

from common import events
from common.config import Config
from common.context import Context
from common.reply import Reply
from common.runtime.dispatcher import load


@pytest.fixture
def decide(stage):
    """A recipe's reply to a tool call, in this process. Commands are only judged, never run."""

    def decide(name, tool_input, tool="Bash", event="PreToolUse", **fields):
        recipe = load(name)
        tool_input = {"command": tool_input} if isinstance(tool_input, str) else tool_input
        payload = stage.payload(event, tool_name=tool, tool_input=tool_input, **fields)
        parsed = events.from_payload(payload)
        context = Context(recipe, parsed, Config(str(stage.cwd), str(stage.root)))
        (handler,) = (handler for on, _, handler in recipe.handlers if on == event)
        return handler(parsed, context) or Reply()

    return decide
