"""Finding the Pythons to test on: those installed here, and conda-forge's if micromamba is."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

OLDEST_SUPPORTED = (3, 9)
_PRINT_VERSION = """
import ensurepip, sys  # without ensurepip it cannot make a virtualenv
assert sys.version_info.releaselevel == "final"
print(*sys.version_info[:2])
"""


def dotted(version):
    """(3, 9) as "3.9"."""
    return ".".join(map(str, version))


def installed():
    """Each stable Python on PATH or under pyenv, as {(major, minor): executable}."""
    pyenv = Path(os.environ.get("PYENV_ROOT") or Path.home() / ".pyenv")
    candidates = list(pyenv.glob("versions/3.*/bin/python3"))
    for folder in map(Path, os.get_exec_path()):
        files = folder.glob("python3.*")
        candidates += [file for file in files if re.fullmatch(r"python3\.\d+", file.name)]
    found = {}
    for python in [*filter(shutil.which, candidates), sys.executable]:
        done = subprocess.run([python, "-c", _PRINT_VERSION], capture_output=True, text=True)
        if done.returncode == 0:
            version = tuple(map(int, done.stdout.split()))
            found.setdefault(version, python)
    return found


def on_conda_forge():
    """The stable (major, minor) versions that micromamba can install; none without micromamba.

    Raises CalledProcessError if it cannot search.
    """
    if not shutil.which("micromamba"):
        return set()
    search = ["micromamba", "search", "--json", "-c", "conda-forge", "python"]
    listing = json.loads(subprocess.run(search, stdout=subprocess.PIPE, check=True).stdout)
    versions = set()
    for package in listing["result"]["pkgs"]:
        if stable := re.fullmatch(r"(\d+)\.(\d+)\.\d+", package["version"]):
            versions.add((int(stable[1]), int(stable[2])))
    return versions


def newest_version(*, strict):
    """The newest version that `obtain` can give. Only if `strict` is a failed search an error."""
    versions = set(installed())
    try:
        versions |= on_conda_forge()
    except subprocess.CalledProcessError:
        if strict:
            raise
        print("conda-forge could not be searched, so the newest installed Python is used")
    return max(versions)


def obtain(version, cache):
    """The executable of this version: an installed one, conda-forge's in `cache`, or None."""
    python = installed().get(version)
    if python or not shutil.which("micromamba"):
        return python
    prefix = cache / f"python{dotted(version)}"
    create = ["micromamba", "create", "-qy", "-p", prefix, "-c", "conda-forge"]
    subprocess.run([*create, f"python={dotted(version)}"], check=True)
    return prefix / "bin" / "python"
