"""Commands inside PowerShell, inline code, framework scripts and git aliases are in the script."""

import subprocess

import pytest

from common.git import GitError
from recipes.engines.shell.inline.code_calls import calls_of
from recipes.engines.shell.syntax import LimitError
from recipes.engines.shell.walk import read_once, read_script


def commands(text, cwd="/"):
    return read_script(text, str(cwd), {"HOME": "/home/dev"}).commands


@pytest.mark.parametrize("text", ["pwsh -c 'Get-Content a'", "cmd /c type a"])
def test_powershell_and_cmd_are_wrappers(text):
    outer, inner = commands(text)
    assert outer.wraps
    assert inner.argv == ["cat", "a"]
    assert inner.via is outer


def test_powershell_text_is_translated_and_cached_apart():
    shared = {}
    assert read_once("gc a", "/", shared, powershell=True).commands[0].name == "cat"
    assert read_once("gc a", "/", shared).commands[0].name == "gc"


@pytest.mark.parametrize(
    ("text", "captured"),
    [
        ("""python -c 'os.system("probe a")'""", False),
        ("""python -c 'subprocess.run(["probe", "a"])'""", False),
        ("""python -c 'subprocess.run(["probe", "a"], capture_output=True)'""", True),
        ("""python -c 'subprocess.run(["probe", "a"], stdout=subprocess.PIPE)'""", True),
        ("""python -c 'subprocess.check_output("probe a", shell=True)'""", True),
        ("""node -e 'execSync("probe a")'""", True),
        ("""node -e 'execSync("probe a", {stdio: "inherit"})'""", False),
        ("ruby -e '`probe a`'", True),
    ],
)
def test_a_process_of_inline_code_follows_its_interpreter(text, captured):
    interpreter, process, last = commands(text + "; last")
    assert not interpreter.wraps
    assert process.argv == ["probe", "a"]
    assert process.via is interpreter
    assert process.captured == captured
    assert last.via is None


def test_an_interpreter_feeds_its_pipe_along_with_the_processes_that_it_does_not_capture():
    reader = commands("""python -c 'os.system("one a"); os.popen("two a")' | wc""")[-1]
    assert [feeder.name for feeder in reader.upstream()] == ["python", "one"]


def test_a_process_that_is_no_valid_shell_is_skipped():
    found = commands("""python -c 'os.system("a ("); os.system("probe a")'""")
    assert [command.name for command in found] == ["python", "probe"]


def test_each_call_keeps_the_values_of_its_moment():
    (command,) = commands("""python -c 'p = "a"; f(p); os.chdir("/x"); p = "b"; f(p)'""")
    assert [call.paths() for call in calls_of(command) if call.name == "f"] == [["a"], ["/x/b"]]
    assert calls_of(command) is calls_of(command)


@pytest.mark.parametrize("text", ["python a.py; echo 'f()' > a.py", "sh -c 'f a'", "ls"])
def test_only_inline_code_has_calls(text):
    assert calls_of(commands(text)[0]) == []


def test_huge_code_runs_into_the_time_limit():
    with pytest.raises(LimitError):
        read_script("python -c '" + "f(1);" * 50_000 + "'", "/", seconds=0.05)


def test_a_frameworks_script_restates_its_interpreter():
    interpreter, script = commands("python manage.py test")
    assert script.argv == ["manage.py", "test"]
    assert script.via is interpreter
    assert script.restates_via


@pytest.fixture
def repository(tmp_path):
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    (tmp_path / "src").mkdir()
    with open(tmp_path / ".git/config", "a") as config:
        config.write("[alias]\nst = status -s\ntop = !probe\nlog = !probe\n")
    return tmp_path.resolve()


def test_a_git_alias_is_spelled_out(repository):
    _, inner = commands("git st a", repository)
    assert inner.argv == ["git", "status", "-s", "a"]
    assert inner.restates_via


def test_a_shell_alias_runs_at_the_top_of_the_repository(repository):
    _, inner = commands("git -C src top a", repository)
    assert (inner.argv, inner.cwd) == (["probe", "a"], str(repository))
    assert not inner.restates_via


def test_a_builtin_subcommand_is_never_an_alias(repository):
    assert len(commands("git log", repository)) == 1


def test_a_failing_git_is_recorded_and_the_rest_is_read(repository):
    (repository / ".git/config").write_text("[broken")
    alias, last = commands("git st; last", repository)
    assert isinstance(alias.lookup_error, GitError)
    assert last.script.gaps == ["git could not be asked for alias.st"]
