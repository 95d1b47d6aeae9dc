import json

import pytest

from common import events
from tests.support.sandbox import PAYLOADS, captured

NAMES = sorted(file.stem for file in PAYLOADS.glob("*.json"))
UNTYPED_FIELDS = ("prompt_cache_likely_expired", "estimated_cache_write_usd")


def test_all_35_events_are_typed():
    assert set(events.EVENTS) == {name.split(".")[0] for name in NAMES}
    assert len(events.EVENTS) == 35


def test_captured_fields_arrive_as_attributes():
    for name in NAMES:
        payload = captured(name)
        event = events.parse(json.dumps(payload, ensure_ascii=False).encode())
        assert type(event).__name__ == payload["hook_event_name"]
        for key, value in payload.items():
            if value is not None and key not in UNTYPED_FIELDS:
                assert getattr(event, key) == value, (name, key)


def test_wrong_types_read_as_defaults_and_unknowns_are_kept():
    event = events.from_payload(
        {"hook_event_name": "PostToolUse", "cwd": 3, "tool_input": [], "duration_ms": True, "x": 1}
    )
    assert (event.cwd, event.tool_input, event.duration_ms, event.command) == ("", {}, 0, "")
    assert event.raw["x"] == 1
    event.tool_input["left"] = "over"
    assert events.PostToolUse({}).tool_input == {}
    assert type(events.from_payload({"hook_event_name": "Tomorrow"})) is events.Event


@pytest.mark.parametrize(
    "data, cause",
    [
        (b"", "empty"),
        (b" \n", "empty"),
        (b'{"hook_event_name": "St', "cut off"),
        (b"hello", "not UTF-8 JSON"),
        (b'{"a": "\xff"}', "not UTF-8 JSON"),
        (b"[" * 200_000, "not UTF-8 JSON"),
        (b"[]", "not a JSON object"),
        (b'{"hook_event_name": 3}', "no hook_event_name"),
    ],
    ids=range(8),
)
def test_bad_input_names_its_cause(data, cause):
    with pytest.raises(events.BadInput, match=cause):
        events.parse(data)
