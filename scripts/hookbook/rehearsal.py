"""Playing recipes' scenarios on scratch projects, for the demo, the doctor and `try`."""

from __future__ import annotations

import importlib.metadata
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from common import installation
from common.recipe import Recipe
from common.runtime import packages
from common.stage import Stage, Unavailable, Unmet
from hookbook import catalog, installer
from hookbook.console import CommandError, Console

_STYLES = {"denies": "red", "asks": "yellow", "sends": "yellow", "says": "dim", "fails": "red"}


@dataclass
class Part:
    """A recipe, and the tree whose launcher is to run it."""

    recipe: Recipe
    root: Path = catalog.ROOT

    @property
    def requirements(self) -> list[str]:
        return packages.required(installation.recipe_file(self.recipe.name, str(self.root)))


@dataclass
class Played:
    """`outcome` is "ok", "skipped" or "failed". A step is what happened, and what the hook said."""

    recipe: Recipe
    outcome: str
    why: str
    steps: list[tuple[str, list[str]]]


class Rehearsal:
    """Within `with`, a scratch folder. With `borrow`, it gets packages that are not set up."""

    def __init__(self, python: tuple[str, str] | None = None, borrow: bool = True) -> None:
        self.python, self._tag = python or (sys.executable, sys.implementation.cache_tag)
        self._borrow = borrow
        self._packages: dict[str, str | CommandError] = {}

    def __enter__(self) -> Rehearsal:
        self._folder = Path(tempfile.mkdtemp(prefix="hookbook-")).resolve()
        return self

    def __exit__(self, *exception: object) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)

    def play_all(self, parts: Sequence[Part], console: Console) -> Iterator[Played]:
        for part in parts:
            for requirement in part.requirements:
                console.progress(f"Getting {requirement} for {part.recipe.name} ...")
                self._package(requirement)
        console.progress("")
        with ThreadPoolExecutor(min(4, os.cpu_count() or 1)) as pool:
            yield from pool.map(self.play, parts)

    def play(self, part: Part) -> Played:
        recipe, stage, outcome, why = part.recipe, None, "ok", ""
        try:
            if not recipe.play:
                raise Unavailable("it has no scenario")
            stage = self.stage(part)
            recipe.play(stage)
        except Unavailable as lack:
            outcome, why = "skipped", str(lack)
        except Unmet as miss:
            outcome, why = "failed", str(miss)
        except Exception as error:
            outcome, why = "failed", f"{type(error).__name__}: {error}"
        return Played(recipe, outcome, why, steps(stage) if stage else [])

    def stage(self, part: Part) -> Stage:
        """A fresh stage on which only this recipe is on."""
        launcher = str(part.root / "scripts" / "run-hook")
        stage = Stage(Path(tempfile.mkdtemp(dir=self._folder)), launcher)
        stage.env["HOOKBOOK_PYTHON"] = self.python
        for name in catalog.names(part.root):
            stage.configure(name, enabled=name == part.recipe.name)
        for requirement in part.requirements:
            found = self._package(requirement)
            if isinstance(found, CommandError):
                raise Unavailable(str(found))
            place = stage.state_dir / "packages" / self._tag / installer.folder_name(requirement)
            place.parent.mkdir(parents=True, exist_ok=True)
            if sys.platform == "win32":  # where a link takes a privilege
                shutil.copytree(found, place)
            else:
                place.symlink_to(found)
        return stage

    def _package(self, requirement: str) -> str | CommandError:
        if requirement not in self._packages:
            try:
                self._packages[requirement] = self._find(requirement)
            except CommandError as error:
                self._packages[requirement] = error
        return self._packages[requirement]

    def _find(self, requirement: str) -> str:
        name = installer.folder_name(requirement)
        for folder in (
            sys.path if self._borrow else [os.path.join(packages.folder(self._tag), name)]
        ):
            wanted = re.split(r"[^\w.-]", requirement)[0]
            if any(True for _ in importlib.metadata.distributions(name=wanted, path=[folder])):
                return folder
        if not self._borrow:
            raise CommandError(f"{requirement} is not installed")
        installer.install(requirement, str(self._folder / name), self.python)
        return str(self._folder / name)


def steps(stage: Stage) -> list[tuple[str, list[str]]]:
    def short(text: str) -> str:
        text = text.replace(str(stage.home), "~").replace(str(stage.folder), "")
        return text.replace(stage.session_id, "SESSION")

    return [
        (short(text), [short(said) for said in answer.in_words()] if answer else [])
        for text, answer in stage.story
    ]


def show_steps(
    told: list[tuple[str, list[str]]], console: Console, most: int | None = None
) -> None:
    for happened, said in told:
        console.say("  " + _indented(happened, "    ", most))
        for sentence in said:
            style = _STYLES.get(sentence.split()[0], "cyan")
            console.say("    -> " + _indented(sentence, "       ", most), style)


def show(played: Played, console: Console, most: int | None = None) -> None:
    console.line((played.recipe.name, "bold"), f"  {played.recipe.summary}")
    show_steps(played.steps, console, most)
    if played.outcome != "ok":
        console.say(
            f"  {played.outcome}: {played.why}", "red" if played.outcome == "failed" else "dim"
        )


def _indented(text: str, indent: str, most: int | None) -> str:
    lines = [line for line in text.splitlines() if line.strip()]
    if most and len(lines) > most + 1:
        lines[most:] = [f"({len(lines) - most} more lines)"]
    return f"\n{indent}".join(lines)
