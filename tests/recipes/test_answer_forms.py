import json

import pytest

from recipes import answer_forms
from tests.support import mcp_server
from tests.support.harness import tool

BLUE = {"server": "demo", "values": {"colour": "blue", "unasked": "x"}}


@pytest.mark.parametrize(
    "schema, good, bad",
    [
        ({"type": "string", "minLength": 2, "maxLength": 3}, "ab", ["a", "abcd", 12, None]),
        ({"type": "integer", "minimum": 1, "maximum": 5}, 5, [0, 6, 1.5, True, "2"]),
        ({"type": "number", "title": "Share"}, 0.5, [False]),
        ({"type": "boolean"}, False, [0, "false"]),
        ({"enum": ["a", 1]}, 1, ["b", True]),
        ({"oneOf": [{"const": "a", "title": "A"}, {"const": "b"}]}, "b", ["c"]),
        (
            {"type": "array", "maxItems": 1, "items": {"enum": ["a"]}},
            ["a"],
            [["b"], ["a"] * 2, "a"],
        ),
        ({"format": "email"}, "a@b.test", ["a@b", 1]),
        ({"format": "uri"}, "https://b.test", ["b.test"]),
        ({"format": "date"}, "2024-02-29", ["2025-02-29", "20240229"]),
        ({"format": "date-time"}, "2025-01-01T10:00:00Z", ["2025-01-01T10:00:00"]),
        ({"pattern": r"^v\d+$"}, "v12", ["12"]),
    ],
)
def test_values_against_schemas(schema, good, bad):
    assert answer_forms.satisfies(good, schema)
    assert [value for value in bad if answer_forms.satisfies(value, schema)] == []


def test_a_schema_that_is_not_understood_is_not_satisfied():
    odd = [{"format": "ipv4"}, {"not": {}}, {"minLength": "1"}, {"pattern": "("}, {"enum": 1}, 3]
    assert not any(answer_forms.satisfies("a", schema) for schema in odd)
    assert answer_forms.fill_form({"properties": {"a": {}}, "allOf": []}, {"a": 1}) is None
    assert (
        answer_forms.fill_form({"properties": {"a": {}, "b": {}}, "required": ["b"]}, {"a": 1})
        is None
    )


def test_it_sends_only_what_is_asked_and_only_to_the_named_server(stage):
    stage.only("answer-forms", forms=[{**BLUE, "message": "*size*"}, BLUE])
    answer = stage.replay("Elicitation").specific
    assert (answer["action"], answer["content"]) == ("accept", {"colour": "blue"})
    assert stage.replay("Elicitation", mcp_server_name="demo2").silent


def test_url_mode_is_never_answered(stage):
    stage.only("answer-forms", forms=[BLUE, {"server": "demo", "decline": True}])
    assert stage.replay("Elicitation", mode="url").silent


def test_a_confirmation_is_accepted_only_by_its_message(stage):
    def confirm(text):
        return stage.replay("Elicitation", message=text, requested_schema={"properties": {}})

    yes = {"server": "demo", "values": {}}
    stage.only("answer-forms", forms=[BLUE, yes, {**yes, "message": "rebuild*"}])
    assert confirm("Delete everything?").silent
    assert confirm("Rebuild the index?").specific["action"] == "accept"


def test_a_project_cannot_answer(stage):
    stage.only("answer-forms").configure("answer-forms", "project", forms=[BLUE])
    assert stage.replay("Elicitation").silent


def test_a_wrong_preset_is_named():
    fault = answer_forms.recipe.options["forms"].fault
    assert "Did you mean values?" in fault([BLUE, {"server": "a", "value": {}}])
    assert fault([{"server": "a"}]) and fault([{**BLUE, "decline": True}]) and not fault([BLUE])


def test_in_the_client(client, stage):
    stage.only("answer-forms", forms=[{"server": "demo", "message": "*?!", "decline": True}, BLUE])
    schema = {"type": "object", "properties": {"colour": {"type": "string"}}}
    asks = [tool("mcp__demo__ask", message=m, requestedSchema=schema) for m in ("Which?", "Why?!")]
    run = client.run(*asks, "Done.", allow="mcp__demo__ask", args=mcp_server.config())
    answers = [json.JSONDecoder().raw_decode(r["text"])[0] for r in run.tool_results()]
    assert answers == [{"action": "accept", "content": {"colour": "blue"}}, {"action": "decline"}]
