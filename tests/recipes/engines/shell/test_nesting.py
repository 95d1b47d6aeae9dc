"""The commands that an interpreter starts are in the script."""

import pytest

from tests.recipes.engines.shell.reading import commands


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


def test_a_frameworks_script_restates_its_interpreter():
    interpreter, script = commands("python manage.py test")
    assert script.argv == ["manage.py", "test"]
    assert script.via is interpreter
    assert script.restates_via
