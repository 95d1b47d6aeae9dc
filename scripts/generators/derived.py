"""Collecting the derived files, and writing those that are stale."""

from __future__ import annotations

from generators import guard_rules, plugin_files, reference
from hookbook.catalog import ROOT


def stale() -> dict[str, str | None]:
    """What each out-of-date file should hold, by its path; None for one that should be deleted."""
    wanted: dict[str, str | None] = {}
    for file in ROOT.glob("scripts/commands/*.md"):  # unless a generator still makes it
        wanted[file.relative_to(ROOT).as_posix()] = None
    for generator in (guard_rules, plugin_files, reference):
        wanted.update(generator.files())
    return {path: text for path, text in wanted.items() if _current_text(path) != text}


def main(check: bool) -> int:
    """Update the stale files, or with `check` only name them. Returns the exit status."""
    outdated = stale()
    if check:
        for path in outdated:
            print(f"{path} is stale: run scripts/generate")
        return 1 if outdated else 0
    for path, text in outdated.items():
        _update(path, text)
        print(f"updated {path}")
    return 0


def _current_text(path: str) -> str | None:
    file = ROOT / path
    if not file.exists():
        return None
    return file.read_text("utf-8")


def _update(path: str, text: str | None) -> None:
    file = ROOT / path
    if text is None:
        file.unlink()
    else:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(text.encode())
