import json
import os
import random
import shutil
import stat
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from common.config import Config
from recipes.engines.envfile import variables
from tests.support.client import told_user
from tests.support.env_files import AWKWARD, EXACT
from tests.support.harness import tool
from tests.support.missing import unavailable

DUMP = f"{sys.executable} -I -S -c 'import os, json; print(json.dumps(dict(os.environ)))'"


@pytest.fixture
def stage(stage):
    return stage.only("env-file")


@pytest.fixture
def direnv():
    return shutil.which("direnv") or unavailable("needs direnv")


def start(stage, source="startup"):
    return stage.send("SessionStart", source=source)


def seen(stage, *names, shell="bash"):
    environment = json.loads(stage.shell_output(DUMP, shell))
    return [environment.get(name) for name in names]


def make_venv(stage, folder):
    stage.write(f"{folder}/pyvenv.cfg", "home = /usr/bin\n")
    stage.write(f"{folder}/bin/own-tool", f"#!/bin/sh\necho {folder}\n").chmod(0o755)


def files_holding(folder, text):
    return [f for f in folder.rglob("*") if f.is_file() and text.encode() in f.read_bytes()]


@pytest.mark.parametrize("shell", ["bash", "sh", *filter(shutil.which, ["zsh"])])
def test_values_arrive_exactly_and_nothing_runs(stage, shell):
    stage.write(".env", AWKWARD)
    assert not start(stage).message
    assert seen(stage, *EXACT, shell=shell) == list(EXACT.values())
    assert not (stage.root / "ran").exists()


def test_any_value_survives_the_shell(stage):
    chance = random.Random(7)
    values = {
        f"V{n}": "".join(chance.choices("'\"\\$`!#=&;|()*~ \t\nxé%", k=chance.randrange(12))) + "."
        for n in range(200)
    }
    escaped = {n: v.replace("\\", "\\\\").replace('"', '\\"') for n, v in values.items()}
    stage.write(".env", "".join(f'{name}="{value}"\n' for name, value in escaped.items()))
    start(stage)
    assert seen(stage, *values) == list(values.values())


def test_a_pipe_does_not_hang_it(stage):
    os.mkfifo(stage.root / ".env")
    assert "not a regular file" in start(stage).message


def test_values_are_in_one_private_file_until_the_session_ends(stage):
    stage.write(".env", "TOKEN=hunter2-value\n")
    answer = start(stage)
    assert "TOKEN" in answer.context and "hunter2" not in answer.stdout
    [file] = files_holding(stage.config_dir, "hunter2")
    assert stat.S_IMODE(file.stat().st_mode) == 0o600 and file != stage.env_file
    stage.send("SessionEnd", reason="other")
    assert not files_holding(stage.config_dir, "hunter2")
    assert seen(stage, "TOKEN") == ["hunter2-value"]  # another window may have the session open
    assert "Deleted env-file's stored values" in stage.slash("purge --yes")
    assert not files_holding(stage.config_dir, "hunter2")


def test_a_crashed_sessions_values_go_a_day_later(stage):
    stage.write(".env", "TOKEN=hunter2-value\n")
    start(stage)
    stage.write(".env", "")
    stage.session_id = "soon"
    start(stage)
    [file] = files_holding(stage.config_dir, "hunter2")
    os.utime(file.with_name("index.sh"), (time.time() - 90_000,) * 2)
    stage.session_id = "later"
    start(stage)
    assert not file.exists()


def test_resuming_changes_nothing(stage):
    stage.write(".env", "A=1\n")
    make_venv(stage, ".venv")
    stage.env_file.write_text("export THEIRS=1")
    start(stage)
    before = stage.env_file.read_text(), seen(stage, "A", "PATH", "THEIRS")
    for source in ("resume", "compact", "resume"):
        start(stage, source)
    assert (stage.env_file.read_text(), seen(stage, "A", "PATH", "THEIRS")) == before
    assert len(before[0].splitlines()) == 2 and before[1][2] == "1"
    # The client keeps a file for each position in its list, so the line may come twice.
    stage.env_file.write_text(before[0] * 2)
    assert seen(stage, "A", "PATH", "THEIRS") == before[1]


@pytest.mark.once
def test_many_starts_at_once_leave_one_line_and_a_new_environment_counts(stage):
    stage.write(".env", "A=${OUTER}\n")
    with ThreadPoolExecutor(20) as pool:
        assert not any(answer.message for answer in pool.map(start, [stage] * 20))
    stage.env["OUTER"] = "new"
    start(stage, "resume")
    assert len(stage.env_file.read_text().splitlines()) == 1 and seen(stage, "A") == ["new"]


def test_names_that_choose_programs_are_refused_unless_allowed(stage):
    stage.write(".env", "PATH=/x\nLD_PRELOAD=x\nBASH_ENV=x\nNODE_OPTIONS=--x\nENV=production\n")
    stage.configure("env-file", allow=["NODE_OPTIONS"])
    assert "PATH, LD_PRELOAD, BASH_ENV not loaded" in start(stage).message
    names = ("PATH", "LD_PRELOAD", "BASH_ENV", "NODE_OPTIONS", "ENV")
    assert seen(stage, *names) == [stage.env["PATH"], None, None, "--x", "production"]


def test_the_shells_own_names_neither_break_it_nor_run(stage):
    stage.write(".env", "UID=5\nOPTIND='a[$(touch ran)]'\nLINES='a[$(touch ran)]'\nA=1\n")
    assert "UID, OPTIND, LINES not loaded" in start(stage).message
    assert seen(stage, "A") == ["1"] and not (stage.root / "ran").exists()


def test_files_and_filters(stage):
    stage.write("config/dev.env", "APP_A=1\nAPP_B=1\nAPP_SECRET=1\nOTHER=1\n")
    stage.write(".env.local", "APP_B=2\n")
    files = ["config/dev.env", ".env.local"]
    stage.configure("env-file", files=files, include=["APP_*"], exclude=["*SECRET"])
    start(stage)
    assert seen(stage, "APP_A", "APP_B", "APP_SECRET", "OTHER") == ["1", "2", None, None]


def test_edits_take_effect_and_a_problem_is_told_once(stage):
    assert not start(stage).context
    stage.write(".env", "A=1\nB=1\n")
    assert seen(stage, "A", "B") == ["1", "1"]
    stage.write(".env", "A=2\nbad\n")
    stage.send("FileChanged", file_path=str(stage.root / ".env"), event="change")
    assert "line 2" in stage.propose("true").message
    assert stage.propose("true").silent
    assert seen(stage, "A", "B") == ["2", None]
    (stage.root / ".env").unlink()
    assert seen(stage, "A") == [None]


def test_it_follows_cd_but_not_into_a_clone(stage):
    stage.write(".env", "A=top\nB=top\n")
    stage.write("api/.env", "B=api\n")
    stage.write("clone/.env", "A=clone\n")
    for folder in (".venv", "api/.venv", "clone/.venv"):
        make_venv(stage, folder)
    stage.git("init", "--quiet", "clone")
    start(stage)
    for folder, expected in [
        ("api", "top api api/.venv"),
        ("clone", ""),
        ("", "top .venv"),
    ]:
        stage.cwd = stage.root / folder
        assert stage.shell_output("echo $A $B $(own-tool 2>/dev/null)") == expected
    assert variables.app_variables(Config(str(stage.root)), str(stage.root / "clone")) == {}


@pytest.mark.parametrize(
    "name, text",
    [
        (".env.test", "\ufeffexport DB=test\r\n"),
        ("tests/e2e.env", "DB="),
        ("apps/api/.env", "DB=api"),
        ("phpunit.xml", '<php><env name="DB" value=":memory:"/></php>'),
        ("tests/conftest.py", "os.environ.setdefault('DB', 'test')"),
    ],
)
def test_a_name_that_tests_or_a_subproject_set_too_is_not_exported(stage, name, text):
    stage.write(".env", "DB=development\nFLAVOUR=mint\n")
    stage.write(name, text)
    assert f"DB not exported, as {name} sets it too" in start(stage).message
    assert stage.propose("true").silent
    assert seen(stage, "DB", "FLAVOUR") == [None, "mint"]
    stage.configure("env-file", allow=["DB"])
    assert seen(stage, "DB") == ["development"]


def test_only_files_that_something_reads_are_in_conflict(stage):
    stage.write(".env", "A=1\nB=1\nNODE_ENV=development\n")
    for name in (".env.example", ".env.backup", ".env.production", "node_modules/a/.env"):
        stage.write(name, "A=2\n")
    start(stage)
    assert seen(stage, "A", "B", "NODE_ENV") == ["1", "1", None]
    stage.write(".env.test", "B=2\n")
    assert seen(stage, "A", "B") == ["1", None]
    stage.write("package.json", "{}")  # its loader picks .env.production for a build
    assert seen(stage, "A") == [None]


def test_a_worktree_heeds_the_main_checkouts_test_file(stage):
    stage.write(".env", "A=main\nDB=development\n")
    stage.write(".env.test", "DB=test\n")
    stage.git("worktree", "add", "--quiet", "../other")
    start(stage)
    stage.cwd = stage.home / "other"
    assert seen(stage, "A", "DB") == ["main", None]


@pytest.mark.parametrize(
    "manifest, text, left_out",
    [
        ("README.md", "", ""),
        ("package.json", "{}", "HASH BARE BRACED SINGLE UNKNOWN"),
        ("requirements.txt", "python-dotenv", "SINGLE UNKNOWN"),
        ("Gemfile", "gem 'dotenv'", "BARE UNKNOWN"),
    ],
)
def test_a_value_that_the_projects_loader_reads_differently_is_not_exported(
    stage, manifest, text, left_out
):
    values = {
        "PLAIN": '"a b"  # a $comment',
        "HASH": "pa#ss",
        "BARE": "$PLAIN/x",
        "BRACED": "${PLAIN}/x",
        "SINGLE": "'${PLAIN}'",
        "UNKNOWN": "${NOWHERE}",
    }
    stage.write(".env", "".join(f"{name}={value}\n" for name, value in values.items()))
    stage.write(manifest, text)
    start(stage)
    missing = [name for name, value in zip(values, seen(stage, *values)) if value is None]
    assert missing == left_out.split()


def test_a_worktree_uses_its_own_files_else_the_main_checkouts(stage):
    stage.write(".env", "A=main\n")
    make_venv(stage, ".venv")
    stage.git("worktree", "add", "--quiet", "../other")
    start(stage)
    stage.cwd = stage.home / "other"
    assert seen(stage, "A", "VIRTUAL_ENV") == ["main", None]
    stage.write("../other/.env", "B=own\n")
    assert seen(stage, "A", "B") == [None, "own"]


def test_agents_side_by_side_each_get_their_folders_values(stage):
    folders = [stage.write(f"it's {n}/.env", f"A={n}\n").parent for n in range(8)]
    start(stage)
    call = {"tool_name": "Bash", "tool_input": {"command": "true"}}
    with ThreadPoolExecutor(8) as pool:
        answers = pool.map(lambda at: stage.send("PreToolUse", cwd=str(at), **call), folders)
        assert all(answer.silent for answer in answers)
    for number, folder in enumerate(folders):
        stage.cwd = folder
        assert stage.run("sh", "-c", f"{stage.env_file.read_text()}echo $A").text == f"{number}\n"


def test_pausing_or_disabling_takes_the_values_away(stage):
    stage.write(".env", "A=1\n")
    start(stage)
    stage.slash("pause env-file")
    assert seen(stage, "A") == [None]
    stage.slash("resume")
    assert seen(stage, "A") == ["1"]
    stage.configure("env-file", enabled=False)
    assert seen(stage, "A") == [None]


def test_config_dated_in_the_future_does_not_switch_it_off(stage):
    stage.write(".env", "A=1\n")
    os.utime(stage.config_dir / "hookbook.json", (time.time() + 999,) * 2)
    start(stage)
    assert seen(stage, "A") == ["1"]


@pytest.mark.parametrize("damage", ["{", '{"version": 1, "stamps": 5, "watched": 5, "names": 5}'])
def test_damaged_state_is_made_again(stage, damage):
    stage.write(".env", "A=1\n")
    start(stage)
    for file in stage.state_dir.glob("sessions/*/shell.v1/env-file/*.json"):
        file.write_text(damage)
    assert stage.propose("true").silent and seen(stage, "A") == ["1"]


def test_without_its_package_it_names_the_command(stage):
    shutil.rmtree(stage.packages_dir)
    assert "/hookbook:setup" in start(stage).message


def test_an_envrc_applies_only_while_the_user_has_allowed_it(stage, direnv):
    stage.write(".env", "A=dotenv\nB=dotenv\n")
    stage.write("extra", "export C=1\n")
    envrc = "echo x >> runs\nexport B=envrc\nunset LANG\nPATH_add tools\nsource_env extra\n"
    stage.write(".envrc", envrc)
    assert "direnv allow" in start(stage).message
    assert seen(stage, "B") == ["dotenv"] and not (stage.root / "runs").exists()
    stage.run(direnv, "allow")
    path = f"{stage.root}/tools:{stage.env['PATH']}"
    names = ("A", "B", "C", "LANG", "PATH", "DIRENV_DIFF")
    assert seen(stage, *names) == ["dotenv", "envrc", "1", None, path, None]
    stage.cwd = stage.write("sub/file", "").parent
    assert seen(stage, "B") == ["envrc"] and stage.read("runs") == "x\n"
    stage.write("extra", "export C=2\n")
    assert seen(stage, "C") == ["2"]
    stage.write(".envrc", "export B=edited\n")
    assert seen(stage, "B") == ["dotenv"]


def test_an_envrc_counts_though_the_client_was_started_with_it_loaded(stage, direnv):
    stage.write(".env", "A=dotenv\n")
    stage.write(".envrc", "export A=envrc\nPATH_add tools\n")
    stage.run(direnv, "allow")
    stage.env.update(json.loads(stage.run(direnv, "export", "json").stdout))
    start(stage)
    assert seen(stage, "A", "PATH") == ["envrc", stage.env["PATH"]]


def test_a_failing_envrc_is_named_without_its_output(stage, direnv):
    stage.write(".envrc", "echo hunter2 >&2\nexit 3\n")
    stage.run(direnv, "allow")
    answer = start(stage)
    assert "failed" in answer.message and "hunter2" not in answer.stdout


def test_an_allowed_envrc_in_a_clone_is_not_run(stage, direnv):
    stage.write("clone/.envrc", "touch ran\n")
    stage.git("init", "--quiet", "clone")
    stage.run(direnv, "allow", "clone")
    start(stage)
    stage.cwd = stage.root / "clone"
    assert stage.propose("true").silent and not (stage.cwd / "ran").exists()


def test_in_the_client(stage, client, direnv):
    stage.commit({".gitignore": ".env\n.venv\n.claude\n", "api/.envrc": "export D=direnv\n"})
    stage.run(direnv, "allow", "api")
    stage.write(".env", f"{AWKWARD}A=top\nTOKEN=hunter2-value\nbad line\n")
    stage.write("api/.env", "A=api\n")
    make_venv(stage, ".venv")
    show = tool("Bash", command='echo "$A ${D-none} ${#TOKEN}"')
    run = client.run(
        tool("Bash", command=f"{DUMP} > ../seen.json; cat /proc/$$/cmdline > ../argv; own-tool"),
        tool("Bash", command="cd api"),
        show,
        tool("Bash", command="cd .. && : > api/.env && echo A=edited > .env"),
        show,
        tool("EnterWorktree", name="w"),
        tool("Bash", command="echo A=worktree > .env"),
        show,
        "Done.",
        show,
        "Done.",
        prompts=["go", "/compact", "again"],
        allow="Bash,EnterWorktree",
    )
    said = [result["text"] for result in run.tool_results()]
    assert said[0] == ".venv" and said[2] == "api direnv 13" and said[4] == "edited none 0"
    assert said[7:] == ["worktree none 0"] * 2
    assert json.loads(stage.read("../seen.json")).items() >= EXACT.items()
    assert "hunter2" not in stage.read("../argv") and not run.model_saw("hunter2")
    assert not files_holding(stage.config_dir, "hunter2")
    assert "line 16" in told_user(run)


def test_in_the_client_with_a_cwd_hook_in_settings_and_after_resume_and_clear(stage, client):
    stage.write(".env", "A=top\n")
    stage.write("api/.env", "A=api\n")
    settings = {"hooks": {"CwdChanged": [{"hooks": [{"type": "command", "command": "true"}]}]}}
    show = tool("Bash", command="echo $A")
    run = client.run(tool("Bash", command="cd api"), show, "Done.", settings=settings)
    assert run.tool_results()[-1]["text"] == "api"
    stage.write(".env", "A=later\n")
    (stage.root / "api/.env").unlink()
    args = ["--resume", run.result["session_id"]]
    prompts = ["go", "/clear", "go"]
    run = client.run(show, "Done.", show, "Done.", args=args, prompts=prompts)
    assert [result["text"] for result in run.tool_results()[-2:]] == ["later", "later"]
