"""The commands know the recipes in a project's .claude/recipes and in the personal folder."""

import io
import json
import zipfile

import pytest

from common.runtime import pause
from hookbook.checkup import enabled_recipes
from hookbook.console import Console
from tests.support.command_line import in_process, ok, refused
from tests.support.own_recipes import put, write

pytestmark = pytest.mark.once

OPTION = "options={'limit': option.Option(3, 'How many.')}"


@pytest.fixture
def team(stage):
    stage.only()
    pause.note_latest_session(str(stage.root), stage.session_id, "")
    return stage.root / ".claude" / "recipes"


def listed(stage):
    return {row["name"]: row for row in json.loads(ok(in_process(stage, "list --json")))}


def test_list_help_config_and_the_switches(stage, team):
    put(team, "count", OPTION, Setup="return reply.message(str(context.options['limit']))")
    assert listed(stage)["count"]["events"] == ["Setup"]
    assert "How many." in ok(in_process(stage, "help count"))
    assert "count.limit" in refused(in_process(stage, "config set count.limit many"))
    ok(in_process(stage, "config set count.limit 5 --project"))
    assert "count.limit" in ok(in_process(stage, "config"))
    ok(in_process(stage, "disable count"))
    assert not listed(stage)["count"]["enabled"]
    assert "count" in ok(in_process(stage, "enable"))
    ok(in_process(stage, "enable count"))
    assert stage.send("Setup").message == "5"
    assert "5" in ok(in_process(stage, "log --recipe count"))
    ok(in_process(stage, "pause count"))
    assert stage.send("Setup").silent


def test_setting_up_a_projects_recipe_leaves_other_projects_alone(stage, team):
    put(team, "count", OPTION)
    put(team, "sender", "user_only=True")
    ok(in_process(stage, "config set count.limit 5"))
    ok(in_process(stage, "disable count"))
    assert "count" not in (stage.config_dir / "hookbook.json").read_text()
    assert "unset count.limit --local" in ok(in_process(stage, "config unset count.limit --user"))
    assert "~/.claude/hookbook.json" in ok(in_process(stage, "enable sender"))
    assert "move .claude/recipes/count.py to" in refused(in_process(stage, "copy count"))


def test_a_fresh_clone_has_no_code_run_for_a_look_or_a_setting(stage):
    ran = stage.folder / "ran"
    folder = stage.root / ".claude" / "recipes"
    put(folder, "theirs", "user_only=True", top=f"open({str(ran)!r}, 'w').close()")
    row = listed(stage)["theirs"]
    assert (row["summary"], row["enabled"]) == ("A recipe for a test.", False)
    for line in ("config", "enable", "disable notify", "disable theirs"):
        ok(in_process(stage, line))
    assert not ran.exists()


def test_what_is_for_the_user_alone_is_neither_set_nor_shared_for_the_team(stage, team):
    put(team, "sender", "user_only=True")
    put(stage.config_dir / "recipes", "mine")
    assert not listed(stage)["sender"]["enabled"]
    assert "only in your own config" in refused(in_process(stage, "enable sender --project"))
    assert "only you have mine" in refused(in_process(stage, "share mine --source a/b"))


def test_a_broken_one_is_named_and_stays_off_even_while_the_config_is_broken(stage, team):
    file = put(team, "oops", "guard=True", top="1 / 0")
    for line in ("list", "help oops", "try oops"):
        done = in_process(stage, line)
        assert f"{file}, line 7, does not load" in done.stdout + done.stderr
    assert "does not load" not in ok(in_process(stage, "disable oops"))
    (stage.root / ".claude" / "hookbook.local.json").write_text("{")
    assert not stage.send("PreToolUse", tool_name="Glob", tool_input={}).decision


def test_doctor_plays_a_scenario_and_names_the_file_to_fix(stage, team):
    ok(in_process(stage, "new greet --event Setup"))
    broken = put(team, "oops", top="1 / 0")
    console = Console(io.StringIO(), str(stage.root))
    [problem] = enabled_recipes.check_config(console)
    assert problem.status == "problem" and str(broken) in problem.fix
    [played] = enabled_recipes.check_answers(enabled_recipes.find(console), console)
    assert (played.subject, played.status) == ("greet", "ok")


def test_setup_installs_what_its_header_declares(stage, team):
    with zipfile.ZipFile(stage.folder / "tiny-1-py3-none-any.whl", "w") as wheel:
        wheel.writestr("tiny.py", "WORD = 'packaged'")
        wheel.writestr("tiny-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: tiny\nVersion: 1")
        wheel.writestr("tiny-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true")
        wheel.writestr("tiny-1.dist-info/RECORD", "")
    stage.env.update(PIP_NO_INDEX="1", PIP_FIND_LINKS=str(stage.folder))
    header = '# /// script\n# dependencies = ["tiny"]\n# ///'
    put(team, "early", top=f"{header}\nimport tiny", Setup="return reply.message(tiny.WORD)")
    put(team, "late", top=header, Stop="import tiny")
    assert stage.stop().message.count("Install it with: /hookbook:setup") == 2
    ok(stage.cli("setup"))
    assert stage.send("Setup").message == "packaged"


def test_an_own_recipe_in_a_copied_tree_is_like_any_other(stage, team):
    ok(in_process(stage, "copy task-rules"))
    is_even = "check=lambda limit: 'must be even' if limit % 2 else None"
    write(stage, "count", f"options={{'limit': option.Option(2, 'How many.', {is_even})}}")
    shown = ok(in_process(stage, "help count"))
    assert "How many." in shown and "recipes/count.py" in shown and "It is on here" in shown
    assert "must be even" in refused(in_process(stage, "config set count.limit 3"))
    ok(in_process(stage, "config set count.limit 4 --project"))
    assert "count.limit" in ok(in_process(stage, "config"))
    write(stage, "count", "no_such_name")
    assert "count.py, line 6, does not load" in refused(in_process(stage, "help count"))
    ok(in_process(stage, "disable count"))
    assert listed(stage)["count"]["summary"] == "A recipe for a test."
