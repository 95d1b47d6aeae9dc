"""Installing recipes' packages into the state folder, for the interpreter that hooks run on."""

from __future__ import annotations

import os
import re
import shutil
import tempfile
from collections.abc import Iterable
from functools import cache

from common import installation, process, state
from common.runtime import packages
from hookbook.console import CommandError, Console

INSTALL_SECONDS = 300
_LAUNCHER = os.path.join(installation.ROOT, "scripts", "run-hook")


@cache
def hook_python() -> tuple[str, str]:
    """The launcher's interpreter, and its cache tag."""
    found = process.run([process.shell("")[0], _LAUNCHER, "--python"], timeout=60)
    if found.code != 0:
        raise CommandError(found.text.strip().removeprefix("hookbook: "))
    python = os.fsdecode(found.stdout).rstrip("\n")
    ask = "import sys; print(sys.implementation.cache_tag)"
    return python, process.run([python, "-I", "-S", "-c", ask], timeout=60).text.strip()


def folder_name(requirement: str) -> str:
    return re.sub(r"[^\w.]+", "-", requirement.lower())


def folder_for(requirement: str) -> str:
    return os.path.join(packages.folder(hook_python()[1]), folder_name(requirement))


def missing(recipe_files: Iterable[str], also: Iterable[str] = ()) -> list[str]:
    needed = {requirement for file in recipe_files for requirement in packages.required(file)}
    return sorted(one for one in needed.union(also) if not os.path.isdir(folder_for(one)))


def install_missing(
    recipe_files: Iterable[str], console: Console, also: Iterable[str] = ()
) -> list[str]:
    """Returns what was installed. `also` are further requirements."""
    needed = missing(recipe_files, also)
    for requirement in needed:
        console.progress(f"Installing {requirement} ...")
        try:
            install(requirement, folder_for(requirement), hook_python()[0])
        finally:
            console.progress("")
        console.say(f"Installed {requirement} for Hookbook's own use.")
    return needed


def install(requirement: str, target: str, python: str) -> None:
    """The folder appears whole or not at all."""
    parent = os.path.dirname(target)
    state.make_private_dirs(parent)
    draft = tempfile.mkdtemp(prefix=".draft-", dir=parent)
    try:
        argv = [
            *_install_command(python, draft),
            "--quiet",
            "--target",
            f"{draft}/new",
            "--",
            requirement,
        ]
        done = process.run(argv, timeout=INSTALL_SECONDS, cwd=draft)
        if done.code != 0:
            cause = "it took too long" if done.timed_out else done.text.strip().splitlines()[-1]
            raise CommandError(
                f"{requirement} could not be installed ({cause}). "
                "Check the network and pip's index settings, then run the command again."
            )
        if not os.path.isdir(target):
            os.rename(f"{draft}/new", target)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _install_command(python: str, draft: str) -> list[str]:
    pip = ["-m", "pip", "install", "--no-user", "--retries", "1", "--disable-pip-version-check"]
    if process.run([python, "-m", "pip", "--version"], timeout=60, cwd=draft).code == 0:
        return [python, *pip]
    if process.which("uv"):
        return ["uv", "pip", "install", "--python", python]
    if process.run([python, "-m", "venv", "pip"], timeout=120, cwd=draft).code == 0:
        return [os.path.join(draft, "pip", "Scripts" if os.name == "nt" else "bin", "python"), *pip]
    raise CommandError(f"{python} has no pip. Install pip or uv, then run the command again.")
