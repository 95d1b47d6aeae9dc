"""Real git is the referee: the guard stops a line exactly when running it loses unsaved work.

Only git runs, without a shell, on relative paths in a scratch repository.
"""

import os
import random
import shutil
import subprocess

import pytest

from tests.support.guard import ExampleProject

ROUNDS = 60 * int(os.environ.get("HOOKBOOK_FUZZ", "1"))
TRACKED = ["src/app.py", "README.md", "docs/guide.md"]
NEW = ["src/new.py", "notes/todo.txt", "top.txt"]
FIRST_STEPS = [
    "stash",
    "stash -u",
    "stash -a",
    "stash push -- .",
    "stash push -m x",
    "add -A",
    "add -u",
    "add src",
    "commit -m x",
    "commit -am x",
    "reset",
    "reset --soft HEAD",
    "stash apply",
    "restore --staged src",
    "rm -r --cached src",
    "status",
]
LAST_STEPS = [
    "reset --hard",
    "reset --hard other",
    "checkout -- .",
    "checkout src",
    "checkout HEAD -- src README.md",
    "checkout other -- .",
    "checkout -f other",
    "checkout other",
    "-C src checkout .",
    "switch --discard-changes main",
    "restore .",
    "restore . :!src",
    "restore -SW .",
    "restore --source other .",
    "clean -f",
    "clean -fd",
    "clean -fdx",
    "clean -fX",
    "clean -fd src",
    "clean -fd -e notes",
    "-C src clean -fd",
    "rm -rf src",
    "rm -r docs",
    "mv -f README.md src/app.py",
    "stash drop",
    "stash clear",
]


@pytest.fixture(scope="module")
def template(tmp_path_factory):
    project = ExampleProject(tmp_path_factory.mktemp("template"))
    project.git("checkout", "-qb", "other")
    project.commit({"top.txt": "theirs\n"})
    project.git("checkout", "-q", "feature")
    return project


def scatter_work(project, chance):
    """Leave files in random states. Gives the lines that exist nowhere else."""
    marks = {"MODE=local"}
    for name in chance.sample(TRACKED + NEW, chance.randrange(4)):
        marks.add(mark := f"work in {name}")
        project.write({name: mark + "\n"})
        if chance.random() < 0.4:
            project.git("add", name)
    return marks


def surviving(project):
    """Every line in the working tree, the index, a commit or a stash."""
    files = [
        path for path in project.root.rglob("*") if path.is_file() and ".git" not in path.parts
    ]
    text = "".join(path.read_text() for path in files)
    text += project.git("diff", "--cached", "--no-renames", "--output-indicator-new= ")
    tips = ["--all", *project.git("stash", "list", "--format=%H").split()]
    text += project.git("log", *tips, "-p", "-m", "--no-renames", "--output-indicator-new= ")
    return {line.strip() for line in text.splitlines()}


def succeeds(project, step):
    argv = ["git", *step.split()]
    done = subprocess.run(argv, cwd=project.root, env=project.env, capture_output=True)
    return done.returncode == 0


@pytest.mark.once
def test_a_line_is_stopped_exactly_when_it_loses_work(template, tmp_path):
    chance = random.Random(4)
    wrong, losses = [], 0
    project = object.__new__(ExampleProject)
    project.env, project.root = template.env, template.home / "copy"
    for _ in range(ROUNDS):
        shutil.rmtree(project.root, ignore_errors=True)
        shutil.copytree(template.root, project.root)
        marks = scatter_work(project, chance)
        steps = [*chance.sample(FIRST_STEPS, chance.randrange(3)), chance.choice(LAST_STEPS)]
        line = " && ".join(f"git {step}" for step in steps)
        status = project.git("status", "--porcelain")
        stopped = project.rules(line)
        ran = all(succeeds(project, step) for step in steps)
        lost = marks - surviving(project)
        losses += bool(lost)
        if bool(lost) != bool(stopped) and (ran or lost):
            wrong.append(f"{line} on {status!r}: lost {lost}, fired {stopped}")
    assert not wrong, "\n".join(wrong)
    assert ROUNDS / 10 < losses < ROUNDS * 9 / 10
