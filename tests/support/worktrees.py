"""Making and removing worktrees through worktree-placement."""

import json
import subprocess
from contextlib import contextmanager
from pathlib import Path

from common.project import Project
from recipes import worktree_placement
from recipes.engines.worktrees import add_worktree

RECIPE = "worktree-placement"
IGNORED = ".env\n*.db\nnode_modules/\nbuild/\ndata/\n.claude/\n*.local\n"


def create(stage, name="w"):
    answer = stage.send("WorktreeCreate", name=name)
    assert answer.code == 0, answer
    return Path(answer.stdout.removesuffix("\n"))


def create_in_process(stage, name="w"):
    """Like `create`, but faster: a hook spends most of its time importing GitPython."""
    options = add_worktree.WorktreeOptions(**worktree_placement.DEFAULTS)
    return Path(add_worktree.add(Project(str(stage.root)), name, options))


def remove(stage, path):
    return stage.send("WorktreeRemove", worktree_path=str(path))


def git(stage, path, *words):
    return stage.git("-C", str(path), *words)


def branches(stage):
    return stage.git("branch", "--format=%(refname:short)").split()


def listed(stage, *flags):
    done = stage.cli("worktrees", "--json", *flags)
    assert done.returncode == 0, done.stderr
    return {Path(row["path"]).name: row for row in json.loads(done.stdout)}


def client_settings(stage, **worktree):
    stage.write(".claude/settings.json", json.dumps({"worktree": worktree}))


@contextmanager
def process_in(folder):
    with subprocess.Popen(["cat"], cwd=folder, stdin=subprocess.PIPE) as running:
        yield running


def prepare(stage):
    """Switch the recipe on, in a repository with an ignored .env that .worktreeinclude names."""
    stage.commit({".gitignore": IGNORED, ".worktreeinclude": ".env\n", "app/main.py": "1\n"})
    stage.write(".env", "KEY=1\n")
    return stage.only(RECIPE)
