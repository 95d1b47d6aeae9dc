import json
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from common import reply
from common.events import EVENTS, WORKTREE_EVENTS, Event, from_payload
from common.runtime import log
from hookbook import catalog, logbook
from recipes import audit_log
from recipes.engines import audit
from tests.support import made_up, mcp_server
from tests.support.harness import tool
from tests.support.sandbox import PAYLOADS, ROOT, captured

TOKEN = made_up.github_token()
LEFT_OUT = {*WORKTREE_EVENTS, "MessageDisplay"}


def lines():
    return [line.raw for line in logbook.Reader().lines()]


def details(name, **changes):
    return audit.describe(from_payload({**captured(name), **changes}))


def write(stage, event="PreToolUse", session="s1", root=None, said=None, error="", **fields):
    outcome = log.outcome("guard", 0.002, said or reply.Reply(), error)
    about = Event({"hook_event_name": event, "session_id": session})
    log.write(about, str(root or stage.root), {**fields, "recipes": [outcome]})


def test_every_event_but_one_has_a_recipe():
    assert set(audit_log.recipe.events) == set(EVENTS) - LEFT_OUT
    used = {event for recipe in catalog.recipes() for event in recipe.events}
    assert set(EVENTS) - used <= LEFT_OUT


def test_each_event_is_one_line(stage):
    stage.only("audit-log")
    one_each = {file.name.split(".")[0]: file.stem for file in sorted(PAYLOADS.glob("*.json"))}
    wanted = [name for event, name in one_each.items() if event not in LEFT_OUT]
    with ThreadPoolExecutor(2) as pool:
        assert all(answer.silent for answer in pool.map(stage.replay, wanted))
    assert sorted(line["event"] for line in lines()) == sorted(audit_log.recipe.events)
    assert all(line["details"] for line in lines())


@pytest.mark.parametrize(
    "name, expected",
    [
        ("PostToolUse.Bash", {"input": "echo hello", "outcome": "ok", "duration_ms": 56}),
        ("PostToolUseFailure.Bash", {"outcome": "failed", "error": "Exit code 3"}),
        ("PermissionDenied.Bash", {"outcome": "denied", "reason": "Classifier unavailable"}),
        ("PostModelSwitch.command", {"from_model": "example-model", "to_model": "other-model"}),
        ("InstructionsLoaded.nested_traversal", {"load_reason": "nested_traversal"}),
        ("ElicitationResult", {"action": "accept", "fields": ["colour"]}),
        ("PostToolUse.mcp__demo__ask", {"arguments": ["q"]}),
    ],
)
def test_details(name, expected):
    assert expected.items() <= details(name).items()


def test_answers_output_and_contents_are_never_kept():
    for name in ("ElicitationResult", "PostToolUse.mcp__demo__ask"):
        assert "blue" not in str(details(name))
    written = {"file_path": "a", "content": "private"}
    assert "private" not in str(details("PostToolUse.Write", tool_input=written))


def test_a_secret_is_masked_wherever_the_cut_falls():
    for lead in (0, 470, 490, 499):
        kept = details("UserPromptSubmit", prompt=" " * lead + TOKEN + " x" * 100_000)["prompt"]
        assert len(kept) == 500 and TOKEN[:8] not in kept


def test_wrong_types_are_left_out():
    odd = details("PostToolUseFailure.Bash", error={"a": TOKEN}, duration_ms=float("nan"))
    assert not {"error", "duration_ms"} & set(odd)


def test_a_prompt_that_was_held_back_leaves_only_its_length(stage):
    stage.only("audit-log", "mask-secrets").write(".env", "DB_PASSWORD=blue-heron-dances\n")
    stage.prompt("try blue-heron-dances")
    assert lines()[0]["details"]["prompt_length"] == 21 and "heron" not in str(lines())


def test_reasons_and_tracebacks_are_masked_and_capped():
    trace = f"Traceback {TOKEN}\n" + "frame\n" * 5000 + f"ValueError: {TOKEN}"
    entry = log.outcome("x", 0, reply.deny(f"{TOKEN} " * 500, rule="r"), trace)
    assert (entry["decision"], entry["rule"], len(entry["reason"])) == ("deny", "r", 500)
    assert len(entry["error"]) <= 4000 and TOKEN[:8] not in str(entry)
    assert entry["error"].endswith("ValueError: [masked GitHub token]")


def test_a_silent_call_does_not_load_the_detector(stage):
    code = (
        f"import sys; sys.path.insert(0, {str(ROOT)!r}); from common import reply;"
        "from common.runtime import log;"
        "log.outcome('x', 0, reply.Reply());"
        "print({'re', 'common.credentials'} & {*sys.modules})"
    )
    assert stage.run(sys.executable, "-I", "-S", "-c", code).text == "set()\n"


def test_decisions_are_recorded_while_it_is_off(stage):
    stage.only("block-dangerous-commands").write("README.md", "An hour of work.\n")
    rule = "[" + stage.propose("git reset --hard").reason.partition("[")[2].partition("]")[0]
    assert "details" not in lines()[0]
    shown = stage.slash("log --stops")
    assert "block-dangerous-commands ask [git." in shown and "README.md" in shown and rule in shown


def test_fifty_writers_lose_no_line_across_rotations(stage):
    code = (
        f"import sys; sys.path.insert(0, {str(ROOT)!r}); from common import events\n"
        "from common.runtime import log\n"
        "log.ROTATE_BYTES = 300_000; sys.stdin.read()\n"
        "for n in range(20): log.write(events.Event({}), '', {'n': [sys.argv[1], n], "
        "'pad': 'x' * 1000})"
    )
    argv = [sys.executable, "-I", "-S", "-c", code]
    writers = [subprocess.Popen([*argv, str(n)], stdin=subprocess.PIPE) for n in range(50)]
    for writer in writers:
        writer.stdin.close()
    assert [writer.wait() for writer in writers] == [0] * 50
    assert len({tuple(line["n"]) for line in lines()}) == 1000 and len(log.files()) > 2


def test_old_files_go_and_a_follower_misses_nothing(stage, monkeypatch):
    monkeypatch.setattr(log, "ROTATE_BYTES", 500)
    reader, seen = logbook.Reader(), []
    for number in range(60):
        write(stage, n=number)
        seen += [line.raw["n"] for line in reader.lines()] if number % 5 == 4 else []
    assert seen == list(range(60))
    assert len(log.files()) <= log.KEEP_FILES + 1 and lines()[0]["n"] > 0


def test_a_log_that_cannot_be_written_is_said(stage):
    (stage.only("audit-log").state_dir / "log").write_text("in the way")
    assert "the log cannot be written" in stage.stop().message


@pytest.mark.once
def test_filters(stage):
    write(stage, said=reply.deny("No.", rule="git.push"), tool="Bash", n=0)
    write(stage, "Stop", error="Traceback\nValueError: boom", n=1)
    write(stage, "PostToolUse", "s2", tool="mcp__a__b", details={"outcome": "ok"}, n=2)
    write(stage, tool="Read", n=3)
    write(stage, root=stage.home / "other", said=reply.ask("Sure?"), n=4)

    def found(words):
        shown = stage.cli("log", "--json", *words.split()).stdout
        return [json.loads(line)["n"] for line in shown.splitlines()]

    expected = {
        "": [0, 1, 2],
        "--all -n 2 --since 5m": [2, 3],
        "--stops --all-projects": [0, 4],
        "--event stop --recipe guard": [1],
        "--tool mcp__ --session s2": [2],
        "--grep GIT.push": [0],
        "--since 2999-01-01": [],
    }
    assert {words: found(words) for words in expected} == expected
    assert "      Traceback\n      ValueError: boom" in stage.slash("log --errors")
    assert "Did you mean Stop?" in stage.slash("log --event Stpo")
    assert "is no time" in stage.slash("log --since yesterday")
    assert "only in a terminal" in stage.slash("log -f")


def test_damaged_and_foreign_lines_are_skipped_and_counted(stage):
    write(stage, details={"input": "first\x1b[2J"})
    with open(log.files()[0], "ab") as file:
        file.write(b'\xff\n[]\n{"version":2,"details":{"input":"new"}}\n{"version":1,"ti')
    write(stage, details={"input": "second"})
    shown = stage.cli("log").stdout
    assert "first[2J" in shown and "second" in shown and "new" not in shown
    assert "Skipped 3 lines" in shown


def test_follow(stage):
    write(stage, details={"input": "first"})
    argv = [sys.executable, ROOT / "scripts" / "hookbook", "log", "--follow"]
    with subprocess.Popen(argv, cwd=stage.root, stdout=subprocess.PIPE, text=True) as follower:
        try:
            assert "first" in follower.stdout.readline()
            write(stage, details={"input": "second"})
            assert "second" in follower.stdout.readline()
        finally:
            follower.terminate()


def test_stats(stage):
    for rule in ("git.push", "rm.tree", "git.push"):
        write(stage, said=reply.deny("No.", rule=rule))
    write(stage, error="boom")
    totals = json.loads(stage.cli("stats", "--json").stdout)
    assert [(row["rule"], row["count"]) for row in totals["stops"]] == [
        ("git.push", 2),
        ("rm.tree", 1),
    ]
    times = {"runs": 4, "total_ms": 8, "median_ms": 2, "max_ms": 2, "errors": 1}
    assert totals["recipes"] == [{"recipe": "guard", **times}]
    assert time.time() - totals["since"] < 600
    assert [row.count("█") for row in stage.slash("stats").split("\n") if "█" in row] == [
        24,
        12,
        24,
    ]


def test_in_the_client(client, stage):
    stage.only("audit-log", "answer-forms")
    stage.configure("answer-forms", forms=[{"server": "demo", "values": {"colour": "mauve"}}])
    stage.write("api/CLAUDE.md", "Be brief.\n")  # the top's may load before the plugin does
    schema = {"type": "object", "properties": {"colour": {"type": "string"}}}
    client.run(
        tool("Bash", command=f"echo {TOKEN}; exit 3"),
        tool("Read", file_path=str(stage.write("api/app.py", "pass\n"))),
        tool("mcp__demo__ask", message="Which colour?", requestedSchema=schema),
        "Done.",
        prompts=("go", "/compact"),
        allow="Bash,Read,mcp__demo__ask",
        args=mcp_server.config(),
    )
    events = [line["event"] for line in lines()]
    assert events.count("PreToolUse") == events.count("PostToolBatch") == 3
    expected = "SessionStart InstructionsLoaded UserPromptSubmit PostToolUse PostToolUseFailure "
    assert {*(expected + "Elicitation Stop PreCompact PostCompact").split()} <= set(events)
    assert TOKEN not in str(lines()) and "mauve" not in str(lines())
