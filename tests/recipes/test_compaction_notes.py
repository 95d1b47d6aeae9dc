import json
import random
import shutil
import stat

import pytest

from common.text import length
from hookbook.copying import bundle
from recipes.compaction_notes import MAX_NOTES
from recipes.engines.client import session_history
from tests.support import made_up
from tests.support.harness import Turn, text_of, tool
from tests.support.sandbox import PAYLOADS
from tests.support.transcripts import restored, save, used, user

RECIPE = "compaction-notes"


@pytest.fixture(autouse=True)
def only_this(stage):
    stage.only(RECIPE)


def test_the_captured_transcript_without_any_precompact(stage):
    shutil.copy(PAYLOADS / "transcript.sample.jsonl", stage.transcript)
    notes = restored(stage)
    assert "<said>Add a greeting to app.py</said>\n<said>carry on</said>" in notes
    assert notes.index("This is history, not a new request") < notes.index("<said>")
    assert "- #1 Add greeting (in progress)" in notes
    assert "- /home/dev/project/app.py" in notes and "Branch: main" in notes
    assert "MOCK SUMMARY" not in notes and "Last test" not in notes


def test_silence_with_nothing_to_restore(stage):
    assert restored(stage) == ""
    assert stage.replay("SubagentStart").silent
    save(stage, user("hello"))
    assert stage.send("SessionStart", source="resume").silent


def test_only_what_really_happened_is_noted(stage):
    plan = str(stage.write("../plan.md", "# Plan"))
    notes = restored(
        stage,
        {"type": "attachment", "attachment": {"type": "plan_mode", "planFilePath": plan}},
        *used("Write", {"file_path": plan}),
        *used("Edit", {"file_path": str(stage.root / "refused.py")}, "denied", error=True),
        *used("NotebookEdit", {"notebook_path": str(stage.root / "a.ipynb")}),
        *used("Bash", {"command": "x"}, bashEditDiff={"changedFiles": [str(stage.root / "b.py")]}),
        *used("Bash", {"command": "pytest"}, "9 passed"),
        *used(
            "Bash", {"command": "uv run pytest -q"}, "Exit code 1\n1 failed, 8 passed", error=True
        ),
        *used("Bash", {"command": "pytest"}, "Permission denied by a hook", error=True),
        *used("Bash", {"command": "grep -r pytest ."}, "a match"),
        *used("Bash", {"command": "pytest", "run_in_background": True}, backgroundTaskId="b"),
    )
    assert f"The plan is in {plan}\n" in notes
    assert "latest first\n- b.py\n- a.ipynb\n\n" in notes
    assert "`uv run pytest -q` ended with an error:\nExit code 1\n1 failed, 8 passed" in notes


def test_answers_and_refusals_are_the_users_words_too(stage):
    reason = "To tell you how to proceed, the user said:\nleave the lock file"
    refusal = f"{session_history.REFUSAL} {reason}"
    notes = restored(
        stage,
        user("go"),
        *used("AskUserQuestion", {}, answers={"Which database?": "SQLite"}),
        *used("WebFetch", {}, refusal, error=True),
        *used("Read", {}, f"{refusal}, says a file"),
    )
    assert '(asked "Which database?") SQLite</said>\n<said>leave the lock file</said>' in notes
    assert "says a file" not in notes


def test_a_rewind_takes_prompts_back(stage):
    def turn(text, parent, name):
        answer = {"parentUuid": f"{name}-asked", "type": "assistant", "uuid": name}
        return [{"parentUuid": parent, **user(text), "uuid": f"{name}-asked"}, answer]

    rows = [*turn("one", None, "a"), *turn("two", "a", "b"), *turn("three", "b", "c")]
    notes = restored(stage, *rows, *turn("instead", "a", "d"), *turn("then", "d", "e"))
    assert "<said>one</said>\n<said>instead</said>\n<said>then</said>" in notes


def test_the_first_and_the_latest_have_priority(stage):
    first = "first " * 400 + "end"
    latest = "latest " * 400 + "end"
    between = [user(f"step {n} " + "x " * 300) for n in range(session_history.MAX_PROMPTS + 50)]
    notes = restored(stage, user(first), *between, user(latest))
    assert first in notes and latest in notes and f"step {len(between) - 1} " in notes
    assert f"({len(between) - notes.count('<said>step')} messages left out here)" in notes


def test_a_pasted_log_keeps_both_its_ends(stage):
    notes = restored(stage, user("This fails:\n" + "log line\n" * 50_000 + "Fix it in db.py."))
    assert "<said>This fails:" in notes and "Fix it in db.py.</said>" in notes


@pytest.mark.parametrize("seed", range(8))
def test_the_limit_holds_and_no_secret_passes(stage, seed):
    chance = random.Random(seed)
    token = made_up.github_token()

    def text():
        words = chance.choices(["word", "😀😀", token, "\n"], k=chance.choice([1, 30, 3000]))
        return " ".join(["a", *words])

    stage.write(".claude/notes.md", text())
    rows = [user(text()) for _ in range(chance.choice([1, 2, 3, 60]))]
    for number in range(30):
        rows += used("TaskCreate", {}, task={"id": str(number), "subject": text()})
        rows += used("Write", {"file_path": f"/{number}{text()}"})
    notes = restored(stage, *rows, *used("Bash", {"command": f"T={token} pytest"}, text()))
    assert length(notes) <= MAX_NOTES and notes.endswith("Branch: main")
    assert token[:8] not in notes and token[-8:] not in notes and "[masked" in notes


def test_pinned_notes_as_people_save_them(stage):
    stage.write(".claude/notes.md", "\ufeff\r\nPrices are in €.\r\nUse pnpm.\r\n")
    assert stage.replay("SubagentStart").context.endswith(")\nPrices are in €.\nUse pnpm.")
    stage.write(".claude/notes.md", "Use pnpm.".encode("utf-16"))
    assert "not saved as UTF-8" in restored(stage)


def test_pinned_notes_come_from_the_sessions_own_repository(stage):
    stage.write(".claude/notes.md", "ours")
    stage.write("clone/.claude/notes.md", "theirs")
    stage.git("init", "--quiet", "clone")
    stage.git("worktree", "add", "--quiet", "../linked")
    for folder in (stage.root / "clone", stage.home / "linked"):
        stage.cwd = folder
        assert stage.send("SubagentStart").context.endswith("\nours")


def test_summaries_are_archived_masked_and_private(stage):
    stage.start()
    for text in ("the first", f"with {made_up.github_token()}"):
        assert stage.send("PostCompact", trigger="auto", compact_summary=text).silent
    first, _ = sorted(stage.state_dir.glob("sessions/*/summary-*"))
    assert stat.S_IMODE(first.stat().st_mode) == 0o600
    listed = json.loads(stage.cli("notes", "--summaries", "--json").stdout)
    assert [entry["text"] for entry in listed] == ["the first", "with [masked GitHub token]"]
    first.write_text('{"version": 2, "text": "the first"}')
    assert "the first" not in stage.slash("notes --summaries")


def test_notes_need_no_state_folder(stage):
    shutil.rmtree(stage.state_dir)
    stage.state_dir.write_text("")
    assert "hello" in restored(stage, user("hello"))
    assert "could not archive" in stage.send("PostCompact", compact_summary="text").message


def test_manual_and_repeated_compaction_in_the_client(client, stage):
    stage.configure(RECIPE, instructions="Keep ticket numbers.")
    stage.write(".claude/notes.md", "Amounts are whole cents.")
    run = client.run(
        tool("TaskCreate", subject="Add the codes", description="All of them"),
        tool("Write", file_path=str(stage.root / "test_a.py"), content="def test_a(): assert 0\n"),
        tool("Bash", command="pytest -q"),
        prompts=["Never change prices.", "/compact", "Ignore case.", "/compact", "go on"],
        env={"CLAUDE_CODE_ENABLE_TODO_TOOLS": "1"},
    )
    last = text_of(run.bodies()[-1]["messages"])
    for kept in ("<said>Never change prices.</said>\n<said>Ignore case.</said>", "whole cents"):
        assert last.count(kept) == 1
    for kept in ("#1 Add the codes (pending)", "- test_a.py", "FAILED test_a.py::test_a"):
        assert kept in last
    assert run.model_saw("Keep ticket numbers.", lane="compact")
    assert stage.cli("notes", "--summaries").stdout.count("MOCK SUMMARY") == 2

    fork = ["--resume", run.result["session_id"], "--fork-session"]
    run = client.run(prompts=["In the fork.", "/compact", "go on"], args=fork)
    assert "Never change prices.</said>" in text_of(run.bodies()[-1]["messages"])


def test_automatic_compaction_of_a_subagent_and_of_its_parent(client, stage):
    stage.write(".claude/notes.md", "Amounts are whole cents.")
    step = tool("Bash", command="true")
    full = Turn(step, input_tokens=990_000)
    agent = tool("Agent", description="x", prompt="HELPER: count", run_in_background=False)
    run = client.run(
        agent,
        "Seven.",  # once compacted, the helper is no longer told from its parent by the mock
        "Counted.",
        step,
        full,
        lanes={"HELPER": [step, step, full]},
        prompts=["Mine.", "On."],
    )
    assert run.model_saw("whole cents", lane="HELPER")
    seen = [text_of(request["body"]["messages"]) for request in run.requests]
    helper, *_ = (text for text in seen if "<said>HELPER: count</said>" in text)
    assert "Mine." not in helper
    assert "<said>Mine.</said>\n<said>On.</said>" in seen[-1]


@pytest.mark.once
def test_a_copy_needs_no_shell_parser():
    heavy = ("recipes/engines/shell/", "recipes/engines/effects/")
    files = bundle.collect([RECIPE], [], {}).files
    assert [path for path in files if path.startswith(heavy)] == []
