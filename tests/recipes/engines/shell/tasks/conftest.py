"""A folder of scripts whose only program is `probe`, a stand-in that prints its arguments."""

import os
import shutil
import subprocess

import pytest

from recipes.engines.shell.started_files import with_started_files
from recipes.engines.shell.unknown import shown
from recipes.engines.shell.walk import read_script


class ScriptFolder:
    def __init__(self, top):
        self.root = top.resolve() / "project"
        self.write({"../bin/probe": '#!/bin/sh\necho "probe $*"\n'})
        self.env = {"HOME": str(top), "PATH": f"{top}/bin:{os.environ['PATH']}"}

    def write(self, files):
        self.root.mkdir(exist_ok=True)
        for name, text in files.items():
            path = self.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
            path.chmod(0o755)

    def read(self, line):
        plain = read_script(line, str(self.root), self.env, seconds=120)
        script = with_started_files(plain)
        if plain.file_error:
            raise plain.file_error
        return script

    def probe_commands(self, line):
        commands = self.read(line).commands
        return [one for one in commands if one.name == "probe" and not one.is_in_doubt]

    def probes(self, line):
        """The arguments of each `probe` that the reader expects to run."""
        return [shown(" ".join(command.args)) for command in self.probe_commands(line)]

    def real_probes(self, line):
        """The same from a real run."""
        done = subprocess.run(
            ["bash", "-c", line],
            cwd=self.root,
            env=self.env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=60,
        )
        lines = done.stdout.splitlines()
        return [line.removeprefix("probe ") for line in lines if line.startswith("probe ")]

    def check(self, line, expected, referee="bash"):
        """The reader must give `expected`, and so must the real tool where it is installed."""
        assert self.probes(line) == expected
        if referee and shutil.which(referee):
            assert self.real_probes(line) == expected


@pytest.fixture
def scripts(tmp_path):
    return ScriptFolder(tmp_path)
