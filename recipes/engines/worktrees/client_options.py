"""What the client's settings files say about worktrees."""

from __future__ import annotations

import os
from typing import Any

from common import installation, jsonfile, repository, state
from common.fields import Fields
from common.project import Project


class WorktreeSettings(Fields):
    baseRef: str = "fresh"
    sparsePaths: list[Any] = []
    symlinkDirectories: list[Any] = []


def read(project: Project) -> WorktreeSettings:
    """As the client merges them: lists add up, and of other values the last one wins."""
    merged: dict[str, Any] = {}
    for document in _documents(project):
        for key, value in Fields(document.get("worktree")).raw.items():
            before = merged.get(key)
            both = isinstance(value, list) and isinstance(before, list)
            merged[key] = before + value if both else value
    if not project.trusted:  # these paths are about the session's own repository
        merged = {"baseRef": merged.get("baseRef")}
    return WorktreeSettings(merged)


def has_rival(project: Project, event_name: str) -> bool:
    """Whether the session has someone else's hook for this worktree event."""
    for document in _documents(project):
        groups = Fields(document.get("hooks")).raw.get(event_name)
        for group in groups if isinstance(groups, list) else ():
            handlers = Fields(group).raw.get("hooks")
            for handler in map(str, handlers if isinstance(handlers, list) else ()):
                if (
                    installation.WORKTREE_LAUNCHER not in handler
                    and installation.COPY_LAUNCHER not in handler
                ):
                    return True
    return False


def _documents(project: Project) -> list[dict[str, Any]]:
    """The session's settings, wherever the agent has gone since."""
    files = [os.path.join(state.client_dir(), "settings.json")] if state.client_dir() else []
    files.append(os.path.join(project.launch_dir, ".claude", "settings.json"))
    # Started in a subfolder or a worktree, the client takes only the local file from the top.
    for folder in (project.launch_dir, repository.main_checkout(project.session_root)):
        files.append(os.path.join(folder, ".claude", "settings.local.json"))
    documents = []
    for file in dict.fromkeys(files):
        try:
            documents.append(jsonfile.read(file))
        except jsonfile.BadFile:  # the client skips it too, and says so
            continue
    return documents
