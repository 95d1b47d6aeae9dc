"""Recipes in a project's .claude/recipes and in the personal folder, run by the plugin."""

import json
import os
import re
import subprocess

import pytest

from common import installation
from common.runtime import own_recipes as own
from common.runtime import signals
from tests.support import own_recipes
from tests.support.command_line import ok
from tests.support.harness import tool
from tests.support.own_recipes import put
from tests.support.sandbox import ROOT


def says(text):
    return f"return reply.message({text!r})"


@pytest.fixture
def team(stage):
    stage.only()
    return stage.root / ".claude" / "recipes"


@pytest.fixture
def personal(stage):
    return stage.config_dir / "recipes"


def setup(stage):
    """An event that no default recipe wants."""
    return stage.send("Setup", trigger="init").message


def read(stage, slot="PreToolUse", name="Read"):
    payload = stage.payload(slot.partition(":")[0], tool_name=name, tool_input={})
    return stage.send_bytes(slot, json.dumps(payload).encode())


def idle_slots(stage):
    [note] = (stage.state_dir / "idle.v1").iterdir()
    return note.read_text().splitlines()[1].split()


def test_a_new_an_edited_and_a_deleted_recipe_count_at_the_next_event(stage, team):
    team.mkdir(parents=True)
    assert not setup(stage) and "Setup" in idle_slots(stage)
    put(team, "greet", Stop=says("one"))
    assert stage.stop().message == "one" and "Setup" in idle_slots(stage)
    file = put(team, "greet", Setup=says("two"))
    assert setup(stage) == "two"
    assert [file.name for file in team.iterdir()] == ["greet.py"]
    file.unlink()
    assert not setup(stage) and "Setup" in idle_slots(stage)


def test_only_the_slots_of_its_tools_wake(stage, team):
    setup(stage)
    handler = "recipe.on(events.PostToolUse, tools=['WebFetch'])(lambda *_: reply.message('hi'))"
    put(team, "watch", top=handler)
    assert read(stage, "PostToolUse:other", "WebFetch").message == "hi"
    assert {"PostToolUse", "PostToolUse:on-demand"} < set(idle_slots(stage))


def test_an_event_imports_only_the_recipes_that_want_it(stage, team):
    trace = stage.folder / "imports"
    put(team, "late", top=f"open({str(trace)!r}, 'a').write('x')", Stop=says("stop"))
    put(team, "early", Setup=says("setup"))
    assert setup(stage) == setup(stage) == "setup"
    assert trace.read_text() == "x"


def test_they_run_in_order_among_hookbooks_and_each_folder_has_its_helpers(stage, team, personal):
    stage.only("protect-paths")
    body = "return reply.message(f'{_words.WORD} {context.earlier.decision or None}')"
    put(team, "first", "order=5", top="import _words", PreToolUse=body)
    put(personal, "after", top="from . import _words", PreToolUse=body)
    (team / "_words.py").write_text("WORD = 'team'")
    (personal / "_words.py").write_text("WORD = 'mine'")
    answer = stage.propose("hookbook disable notify")
    assert answer.message.splitlines() == ["team None", "mine ask"]
    assert not list(stage.home.rglob("__pycache__"))


def test_an_untrusted_repository_has_nothing_loaded(stage, team):
    put(team, "ours", Setup=says("ours"))
    stage.cwd = stage.root / "clone"
    put(stage.cwd / ".claude" / "recipes", "theirs", top="open('ran', 'w')", Setup=says("theirs"))
    subprocess.run(["git", "init", "-q", stage.cwd], env=stage.env, check=True)
    assert setup(stage) == "ours"
    assert not (stage.cwd / "ran").exists()


def test_a_project_takes_no_name_and_nothing_that_is_the_users_to_give(stage, team, personal):
    put(personal, "mine", "user_only=True", Stop=says("personal"))
    for name in ("mine", "notify"):
        put(team, name, top="open('ran', 'w')", Stop=says("stolen"))
    put(team, "sender", "user_only=True", Stop=says("sent"))
    stage.configure("sender", "project", enabled=True)
    stage.configure("mine", "project", enabled=False)
    first, *notices = stage.stop().message.splitlines()
    assert first == "personal" and not (stage.root / "ran").exists()
    assert sum("has that name" in line for line in notices) == 2
    stage.configure("sender", enabled=True)
    assert stage.stop().message == "personal\nsent"


def test_one_that_is_switched_off_is_not_even_imported(stage, team, personal):
    put(team, "noisy", top="open('ran', 'w')", SessionStart=says("noise"))
    put(personal, "careful", "guard=True", PreToolUse="pass")
    stage.configure("noisy", "local", enabled=False)
    stage.configure("careful", "project", enabled=False)
    [line] = stage.send("SessionStart", source="startup").message.splitlines()
    assert line.endswith("switches off the guard careful.")
    assert not (stage.root / "ran").exists()


def test_a_guard_that_breaks_asks_about_its_tools_and_is_reported_once(stage, team):
    handler = "recipe.on(events.PreToolUse, tools=['Write'])(lambda *_: None)"
    file = put(team, "careful", "guard=True", top=handler)
    assert not read(stage, name="Write").decision
    file.write_text(file.read_text() + "def oops(:\n")
    first = read(stage, name="Write")
    assert first.decision == "ask" and f"{file}, line 8, does not load: Syntax" in first.message
    assert not read(stage).stdout


def test_a_guard_that_never_loaded_asks(stage, team):
    put(team, "careful", "guard=True", top="sys.exit()")
    assert read(stage).decision == "ask"


def test_with_a_copy_too_each_runs_once(stage, team):
    plugin = stage.launcher
    put(team, "loose", Setup=says("loose"))
    put(team, "both", Setup=says("both, loose"))
    put(stage.root / ".claude/hooks/hookbook/recipes", "both", Setup=says("both, copied"))
    own_recipes.register(stage)
    assert setup(stage) == "both, copied"
    program = stage.root / installation.COPY_DIR / "scripts" / "hookbook"
    assert "tells you: both, copied" in ok(stage.cli("try", "both", program=program))
    stage.launcher = plugin
    assert setup(stage) == "loose"


def problems(folder, name):
    [row] = own.rows([own.OwnRecipe(str(folder / name), "project")], refresh=False).values()
    return "\n".join(row["problems"]).replace(f"{folder}{os.sep}", "")


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("1 / 0", "x.py, line 7, does not load: ZeroDivisionError"),
        ("import _bad", "_bad.py, line 2, does not load: NameError"),
        ("sys.exit(0)", "x.py, line 7, does not load: RuntimeError: it ends the process."),
        ("recipe = Recipe('y')", "must name its recipe x, not y"),
        ("recipe.on(events.MessageDisplay)(lambda *_: 0)", "x.py, line 7: the plugin has no hook"),
        ("recipe.on(events.WorktreeCreate)(lambda *_: 0)", "no hook for WorktreeCreate"),
        ("recipe.on(events.Setup, timeout=90)(lambda *_: 0)", "stopped after 60 s, not 90"),
        ('# /// script\n# dependencies = ["nope"]\n# ///\nimport nope', "Install it with"),
    ],
)
def test_what_is_wrong_is_said_with_file_and_line(tmp_path, code, expected):
    put(tmp_path, "x", top=code)
    (tmp_path / "_bad.py").write_text("\nnope\n")
    assert expected in problems(tmp_path, "x.py")


def test_a_recipe_that_hangs_while_loading_is_given_up(tmp_path, monkeypatch):
    monkeypatch.setattr(signals, "GUARD_SECONDS", 1)
    put(tmp_path, "x", top="time.sleep(60)")
    assert "x.py, line 7, does not load: TimeoutError" in problems(tmp_path, "x.py")


def test_a_script_that_is_no_recipe_is_not_run(tmp_path):
    (tmp_path / "deploy.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    assert "defines no `recipe`" in problems(tmp_path, "deploy.py")
    assert not (tmp_path / "ran").exists()


def test_a_file_as_an_editor_on_windows_saves_it_loads(tmp_path):
    file = put(tmp_path, "x", Stop="pass")
    saved = tmp_path / "keep-it.py"
    saved.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n"))
    recipe = own.OwnRecipe(str(saved), "user").load()
    assert (recipe.name, recipe.summary) == ("keep-it", "A recipe for a test.")


def test_the_long_form_with_a_name_and_a_main_guard_runs_too(stage, team):
    source = (ROOT / "recipes" / "task_rules.py").read_text()
    assert "sys.path.insert" in source and "recipe.main()" in source
    stage.write(".claude/recipes/our_tasks.py", source.replace('"task-rules"', '"our-tasks"'))
    shown = stage.slash("try our-tasks")
    assert "blocks: Task #1" in shown and "hookbook:" not in shown and "stopped" not in shown


def test_in_the_client(client, stage, team, personal):
    """The example from the docs, and a personal recipe for a tool whose slot is usually idle."""
    page = (ROOT / "docs" / "writing-a-recipe.md").read_text()
    source = re.search(r"```python\n(.*?)```", page, re.DOTALL)[1]
    stage.commit({"migrations/001.sql": "--\n", ".claude/recipes/keep_migrations.py": source})

    def save_a_recipe(request):
        put(personal, "no-glob", PreToolUse="return reply.deny('Not that tool.')")
        return tool("Glob", pattern="*.md")

    run = client.run(
        tool("Write", file_path=str(stage.root / "migrations/001.sql"), content="new\n"),
        tool("Glob", pattern="*.md"),
        save_a_recipe,
        "Done.",
    )
    write, before, after = run.tool_results()
    assert "Add a new one instead." in write["text"]
    assert "README.md" in before["text"] and "Not that tool." in after["text"]
    assert not stage.git("status", "--short", "--ignored")
