from recipes.engines.effects import activities
from recipes.engines.shell.walk import read_script


def those(question, lines):
    return [line for line in lines if any(map(question, read_script(line, "/none").commands))]


def test_tests_builds_installs_and_servers_are_jobs():
    jobs = [
        "uv run python -m pytest -q",
        "make",
        "npm run test:unit",
        "pnpm --filter web build",
        "pip install -e .",
        "python manage.py runserver",
        "./run_tests.sh",
        "bash scripts/build.sh",
    ]
    others = [
        "npm run format",
        "make generate",
        "python3 codemod.py tests",
        "black tests",
        "git commit -m test",
        "test -f a && install a b",
    ]
    assert those(activities.is_job, jobs + others) == jobs


def test_a_patch_is_saved_work_unless_the_command_spells_it_out():
    saved = ["git stash pop", "git -C a stash apply", "git apply p.diff", "patch -p1 < p.diff"]
    others = ["git stash", "git apply <<EOF\nx\nEOF", "git pull"]
    assert those(activities.applies_saved_work, saved + others) == saved


def test_a_new_branch_checks_nothing_out():
    lines = ["git checkout -b f", "git checkout -b f main", "git pull", "git commit"]
    assert those(activities.checks_out, lines) == ["git checkout -b f main", "git pull"]
