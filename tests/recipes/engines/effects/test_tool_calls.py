import pytest

from common.events import ToolCall
from recipes.engines.effects.tool_calls import effects_of_call


@pytest.mark.parametrize(
    "tool, given, wanted",
    [
        ("Read", {"file_path": "a"}, ["print /shop/a"]),
        ("Write", {"file_path": "/a"}, ["overwrite /a"]),
        ("NotebookEdit", {"notebook_path": "a.ipynb"}, ["edit /shop/a.ipynb"]),
        ("Edit", {"file_path": 7}, []),
        ("Grep", {"pattern": "a", "output_mode": "count"}, ["read /shop"]),
        ("PowerShell", {"command": "Remove-Item a"}, ["delete /shop/a"]),
        ("Monitor", {"ws": {}}, []),
        ("WebFetch", {"url": "https://example.com"}, []),
        ("mcp__files__read_file", {"path": "a"}, ["print /shop/a"]),
        ("mcp__files__find_and_replace", {"path": "a"}, ["unknown None", "edit /shop/a"]),
        (
            "mcp__files__move_file",
            {"source": "a", "destination": "b"},
            ["unknown None", "move /shop/a", "overwrite /shop/b"],
        ),
        ("mcp__tracker__close_ticket", {"id": "7"}, ["unknown None"]),
    ],
)
def test_each_tool_gives_effects(tool, given, wanted):
    effects = effects_of_call(ToolCall({"tool_name": tool, "tool_input": given}), "/shop", {})
    assert [f"{effect.kind} {effect.path}" for effect in effects] == wanted
