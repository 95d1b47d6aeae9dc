"""Random sessions in which the person saves at awkward moments. No save may be lost."""

import contextlib
import os
import random
import re
import subprocess

import pytest

from tests.recipes.engines.changes.session import Session, tree

FILES = ["a.py", "src/b.py", "notes.txt", "scratch/try.py"]
DISCARDS = ["rm {f}", "git checkout -- {f}", "git reset -q --hard", "mv {g} {f}", "cp {g} {f}"]
OTHERS = [
    "echo g{n} >> {f}",
    "sed -i 1d src/*.py",
    "sh tidy.sh",
    "make test",
    "make test",
    "git add -u && git commit -qm c{n}",
    "git stash -qu",
    "git stash pop -q",
    "git checkout -q side",
]
STEPS = 16


class Simulation:
    """Each save adds a line that is like no other."""

    def __init__(self, stage, seed):
        self.stage = stage
        self.random = random.Random(seed)
        self.sessions = [Session(stage), Session(stage)]
        self.saves = {}
        self.count = 0

    def save(self):
        self.count += 1
        path = self.random.choice(FILES)
        file = self.stage.root / path
        earlier = file.read_text() if file.exists() else ""
        self.stage.write(path, f"{earlier}mine{self.count}.\n")
        self.saves[f"mine{self.count}."] = path

    def on_disk(self):
        return marks_in(str(tree(self.stage.root)))

    def in_git(self):
        log = self.stage.run("git", "log", "-p", "-m", "--all", "--reflog", check=False)
        return marks_in(log.text)

    def call(self, session):
        self.count += 1
        f, g = self.random.sample(FILES, 2)
        shape = self.random.choice(DISCARDS + OTHERS)
        command = shape.format(f=f, g=g, n=self.count)
        must_keep = shape in DISCARDS and not session.is_stopped(command)
        call = session.begin("Bash", command=command)
        before = self.on_disk()
        if command == "make test":
            self.save()
        else:
            with contextlib.suppress(subprocess.CalledProcessError):
                session.shell(command)
        assert not must_keep or before - self.on_disk() <= self.in_git(), command
        return call

    def step(self):
        session = self.random.choices(self.sessions, [5, 1])[0]
        action = self.random.choices(["batch", "save", "undo"], [4, 2, 1])[0]
        if action == "batch":
            session.end(*[self.call(session) for _ in range(self.random.randint(1, 3))])
        elif action == "save":
            self.save()
        else:
            before = self.on_disk()
            session.cli("undo", "--yes")
            assert before - self.on_disk() <= self.in_git(), "undo took the person's work"
            session.prompt()


def marks_in(text):
    return set(re.findall(r"mine\d+\.", text))


@pytest.mark.once
@pytest.mark.parametrize("seed", range(int(os.environ.get("HOOKBOOK_TEST_SEEDS", "4"))))
def test_no_save_is_lost(stage, session, seed):
    tidy = "git checkout -q . && git clean -fdq\n"
    stage.commit({"a.py": "a\n", "src/b.py": "b\n", ".gitignore": "scratch/\n", "tidy.sh": tidy})
    stage.git("branch", "side")
    if seed % 4 == 3:
        session.shell("rm -rf .git")
    simulation = Simulation(stage, seed)
    for _ in range(STEPS):
        simulation.step()
    missing = set(simulation.saves) - simulation.on_disk() - simulation.in_git()
    for _ in session.visit_checkpoints():
        missing -= simulation.on_disk()
        if not missing:
            break
    assert not missing
