import pytest

from common.events import ToolCall
from recipes.engines.changes import intent


@pytest.mark.parametrize(
    "command, writes",
    [
        ("ls -la && git status 2>&1 | head -5", False),
        ("cd src; grep -rn TODO . 2>/dev/null", False),
        ("sed -n '10,20p' a.py", False),
        ("find . -name '*.py'", False),
        ("find . -name '*.py' -delete", True),
        ("sed -n '1w out' a.py", True),
        ("sed -n 1p -i a.py", True),
        ("echo x > a", True),
        ("echo x >/dev/null2", True),
        ('echo "$(touch a)"', True),
        ("cat `./x`", True),
        ("git diff --output=a", True),
        ("git checkout .", True),
        ("ls\nmake", True),
        ("X=1 ./ls", True),
    ],
)
def test_only_plain_reading_is_taken_for_reading(command, writes):
    call = ToolCall({"tool_name": "Bash", "tool_input": {"command": command}})
    assert intent.may_write(call) == writes
