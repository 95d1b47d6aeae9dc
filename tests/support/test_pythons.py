import json
import os
import subprocess

import pytest

from tests.support import pythons

pytestmark = pytest.mark.once


@pytest.fixture
def micromamba(tmp_path, monkeypatch):
    """A function that puts a stand-in for micromamba, with this body, alone on PATH."""
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("PYENV_ROOT", os.devnull)

    def write(body):
        (tmp_path / "micromamba").write_text(f"#!/bin/sh\n{body}\n")
        (tmp_path / "micromamba").chmod(0o755)

    return write


def test_a_later_release_is_noticed_but_not_a_release_candidate(micromamba):
    packages = [{"version": version} for version in ("3.9.9", "3.100.1", "3.101.0rc2", "1.2")]
    micromamba(f"echo '{json.dumps({'result': {'pkgs': packages}})}'")
    assert pythons.newest_version(strict=True) == (3, 100)


def test_without_micromamba_the_newest_installed_is_taken(micromamba, tmp_path):
    assert pythons.newest_version(strict=True) == max(pythons.installed())
    assert pythons.obtain((3, 100), tmp_path) is None


def test_a_failed_search_is_an_error_only_in_ci(micromamba):
    micromamba("exit 1")
    assert pythons.newest_version(strict=False) == max(pythons.installed())
    with pytest.raises(subprocess.CalledProcessError):
        pythons.newest_version(strict=True)
