from common import tools
from tests.support.sandbox import PAYLOADS, captured


def test_main_tools_have_typed_input():
    names = [file.stem for file in PAYLOADS.glob("PreToolUse*.json") if "mcp__" not in file.stem]
    assert names
    for payload in map(captured, names):
        typed = getattr(tools, payload["tool_name"])(payload["tool_input"])
        for key in set(payload["tool_input"]) - {"run_in_background"}:
            assert getattr(typed, key) == payload["tool_input"][key]
