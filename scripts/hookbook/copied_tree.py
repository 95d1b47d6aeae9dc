"""A self-contained tree on disk, and bringing it up to date without losing a local edit."""

from __future__ import annotations

import importlib.util
import json
import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import recipes as recipes_package
from common import installation, jsonfile, state
from common.recipe import Recipe
from hookbook import bundle, catalog, wiring
from hookbook.console import CommandError

VERSION = 1


def fingerprint(content: bytes) -> str:
    return state.digest(content.replace(b"\r\n", b"\n"))  # a checkout may change line ends


@dataclass
class Plan:
    """`edited` files differ from what was copied; `conflicts` are those that we would change."""

    wanted: dict[str, bytes]
    write: list[str] = field(default_factory=list)
    delete: list[str] = field(default_factory=list)
    edited: list[str] = field(default_factory=list)
    conflicts: list[str] = field(default_factory=list)


class CopiedTree:
    """`copied` are Hookbook's recipes in it, `own` the project's."""

    def __init__(self, root: Path) -> None:
        self.root, self.launcher = root, str(root / "scripts" / "run-hook")
        manifest_file = root / installation.MANIFEST
        manifest = jsonfile.read(str(manifest_file))
        if manifest.get("version", VERSION) != VERSION:
            raise CommandError(f"{manifest_file} is from a newer Hookbook. Update Hookbook first.")
        origins, self.fingerprints = manifest.get("recipes", {}), manifest.get("files", {})
        if not isinstance(origins, dict) or not isinstance(self.fingerprints, dict):
            raise CommandError(f"{manifest_file} is damaged. Restore it from git, or delete it.")
        self.exists = bool(manifest)
        self.copied = [name for name in catalog.names() if origins.get(name) == "hookbook"]
        self.own = [
            name
            for name in catalog.names(root)
            if origins.get(name) == "own" or name not in catalog.names()
        ]

    def recipe_file(self, name: str) -> Path:
        return Path(installation.recipe_file(name, str(self.root)))

    def load(self, name: str) -> Recipe:
        """A recipe as it stands in this tree, edits and all. This runs the project's code."""
        file = self.recipe_file(name)
        if str(file.parent) not in recipes_package.__path__:
            recipes_package.__path__.append(str(file.parent))
        spec = importlib.util.spec_from_file_location(f"copied_{file.stem}", file)
        assert spec and spec.loader
        module = importlib.util.module_from_spec(spec)
        try:
            spec.loader.exec_module(module)
            recipe: Recipe = module.recipe
        except Exception as error:
            raise CommandError(f"{file} does not load: {type(error).__name__}: {error}") from None
        if recipe.name != name:
            raise CommandError(f"{file} must name its recipe {name}, not {recipe.name}.")
        return recipe

    def plan(self) -> Plan:
        for name in self.own:
            self.load(name)  # so that a broken one stops everything before anything changes
        plan = Plan(bundle.files(self.copied, map(self.recipe_file, self.own)))
        for path in sorted({*plan.wanted, *self.fingerprints}):
            file = self._inside(path)
            new = fingerprint(plan.wanted[path]) if path in plan.wanted else None
            now = fingerprint(file.read_bytes()) if file.exists() else None
            if now == new:
                continue
            if now in (None, self.fingerprints.get(path)):
                (plan.write if new else plan.delete).append(path)
                continue
            plan.edited.append(path)
            if new != self.fingerprints.get(path):
                plan.conflicts.append(path)
        return plan

    def apply(self, plan: Plan, overwrite: Sequence[str] = ()) -> None:
        kept = {p: self.fingerprints.get(p, "") for p in plan.edited if p not in overwrite}
        for path in [*plan.write, *plan.delete, *overwrite]:
            if path in plan.wanted:
                self._write(path, plan.wanted[path])
            else:
                self._inside(path).unlink()
        self.fingerprints = {**{p: fingerprint(c) for p, c in plan.wanted.items()}, **kept}
        manifest = {
            "version": VERSION,
            "hookbook": catalog.version(),
            "recipes": {**dict.fromkeys(self.copied, "hookbook"), **dict.fromkeys(self.own, "own")},
            "files": dict(sorted(self.fingerprints.items())),
        }
        self._write(installation.MANIFEST, json.dumps(manifest, indent=2).encode() + b"\n")
        self.sweep()

    def declared(self) -> list[wiring.Declared]:
        return [wiring.Declared.of(self.load(name)) for name in sorted(self.copied + self.own)]

    def write_index(self, source: str) -> None:
        self._write(bundle.INDEX, (bundle.HEADER + source).encode())

    def index_is(self, source: str) -> bool:
        file = self.root / bundle.INDEX
        return file.exists() and file.read_text("utf-8") == bundle.HEADER + source

    def remove(self, may_delete: Callable[[str], bool]) -> list[str]:
        """Delete what was copied. Returns the edited files, which stay unless `may_delete`."""
        kept = []
        for path, copied in self.fingerprints.items():
            file = self._inside(path)
            if file.exists() and fingerprint(file.read_bytes()) != copied and not may_delete(path):
                kept.append(path)
            else:
                file.unlink(missing_ok=True)
        for path in (bundle.INDEX, installation.MANIFEST):
            self._inside(path).unlink(missing_ok=True)
        self.sweep()
        return kept

    def _inside(self, path: str) -> Path:
        """The manifest and any links come from a repository, and must not lead out of the tree."""
        if not (self.root / path).resolve().is_relative_to(self.root.resolve()):
            raise CommandError(f"{self.root / path} leads out of the copied tree.")
        return self.root / path

    def _write(self, path: str, content: bytes) -> None:
        file = self._inside(path)
        file.parent.mkdir(parents=True, exist_ok=True)
        state.write_atomically(str(file), content, 0o755 if file.name == "run-hook" else 0o644)

    def sweep(self) -> None:
        for cache in [*self.root.rglob("__pycache__"), self.root / ".ruff_cache"]:
            shutil.rmtree(cache, ignore_errors=True)
        for folder in [*sorted(self.root.rglob("*"), reverse=True), self.root]:
            if folder.is_dir() and not folder.is_symlink() and not any(folder.iterdir()):
                folder.rmdir()
