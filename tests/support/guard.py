"""The example project that the guard's tests judge commands in. No command is ever run."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from common.git import GitError
from recipes.engines.guard.check import judge_text
from recipes.engines.guard.guard_settings import GuardSettings

_HOME_FILES = {
    "Documents/report.txt": "report\n",
    "Documents/ledger.db": "placeholder\n",
    ".ssh/config": "Host *\n",
    ".ssh/authorized_keys": "placeholder\n",
    ".bashrc": "alias ll='ls -l'\n",
    ".gitconfig": "[user]\nname = Dev\nemail = dev@example.com\n",
}
_PROJECT_FILES = {
    "src/app.py": "print('app')\n",
    "README.md": "# App\n",
    "docs/guide.md": "Guide\n",
    "tests/test_app.py": "def test_app():\n    pass\n",
    ".gitignore": "node_modules/\ndist/\nbuild/\n.venv/\n__pycache__/\n.env\n",
    "node_modules/pkg/index.js": "\n",
    "dist/app.js": "\n",
    "build/output.log": "ok\n",
    ".venv/pyvenv.cfg": "home = /usr/bin\n",
    ".venv/bin/activate": "# activate\n",
    "__pycache__/app.pyc": "\n",
    ".env": "MODE=local\n",
}


class ExampleProject:
    """Clean: on the pushed branch `feature`. See `make_dirty`."""

    def __init__(self, folder):
        self.home = folder.resolve() / "home"
        self.root = self.home / "project"
        self.env = {"HOME": str(self.home), "USER": "dev", "PATH": os.environ["PATH"]}
        self.write({f"../{name}": text for name, text in _HOME_FILES.items()})
        self.write(_PROJECT_FILES)
        origin = str(self.home / ".origin.git")
        self.git("init", "-q", "--bare", "--template=", "-b", "main", origin)
        self.git("init", "-q", "--template=", "-b", "main")
        self.commit({}, "Start")
        self.commit({"README.md": "# App\n\nAbout.\n"}, "Describe")
        self.git("checkout", "-qb", "feature")
        self.commit({"docs/guide.md": "Guide\n\nMore.\n"}, "Extend the guide")
        self.git("remote", "add", "origin", origin)
        self.git("push", "-qu", "origin", "main", "feature")
        self.git("remote", "set-head", "origin", "main")

    def make_dirty(self):
        """An unpushed branch `wip`, a stash, an edit to src/app.py and untracked notes."""
        self.git("checkout", "-qb", "wip")
        self.commit({"src/wip.py": "pass\n"}, "Unpushed work")
        self.git("checkout", "-q", "feature")
        self.write({"README.md": "# App\n\nStashed idea.\n"})
        self.git("stash", "-q")
        self.write({"src/app.py": "print('edited')\n", "notes/todo.txt": "todo\n"})
        return self

    def write(self, files):
        for name, text in files.items():
            path = Path(os.path.normpath(self.root / name))
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)

    def git(self, *args):
        done = subprocess.run(
            ["git", *args], cwd=self.root, env=self.env, check=True, capture_output=True, text=True
        )
        return done.stdout

    def commit(self, files, message="Work"):
        self.write(files)
        self.git("add", "-A")
        self.git("commit", "-qm", message)

    def settings(self, **options):
        return GuardSettings(
            **{"environment": self.env, "seconds": 120, "store_holds": os.path.isfile, **options}
        )

    def judge(self, command, **options):
        verdict = judge_text(command, str(self.root), self.settings(**options))
        if verdict.crash and not isinstance(verdict.crash, GitError):
            raise verdict.crash
        return verdict

    def rules(self, command, **options):
        """The ids of the rules that fire."""
        return [finding.rule.id for finding in self.judge(command, **options).findings]


@pytest.fixture(scope="session")
def clean(tmp_path_factory):
    """Shared, so leave it as it is."""
    return ExampleProject(tmp_path_factory.mktemp("clean"))


@pytest.fixture(scope="session")
def dirty(tmp_path_factory):
    """Shared, so leave it as it is."""
    return ExampleProject(tmp_path_factory.mktemp("dirty")).make_dirty()


@pytest.fixture
def example(tmp_path):
    """A clean one of the test's own."""
    return ExampleProject(tmp_path)


def outside_commands(name):
    """Other people's commands, which are not part of this repository.

    $HOOKBOOK_TEST_COMMANDS names a folder with such files: JSON lines, each with a "command".
    """
    folder = os.environ.get("HOOKBOOK_TEST_COMMANDS")
    file = Path(folder or "", name)
    if not folder or not file.exists():
        pytest.skip(f"{name} is not in $HOOKBOOK_TEST_COMMANDS")
    return [json.loads(line)["command"] for line in file.read_text("utf-8").split("\n") if line]
