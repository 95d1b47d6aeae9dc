"""What the client's settings files say about worktrees."""

from __future__ import annotations

from typing import Any

from common import installation
from common.fields import Fields
from common.project import Project
from recipes.engines.client import settings

_OUR_LAUNCHERS = (installation.WORKTREE_LAUNCHER, installation.COPY_LAUNCHER)


class WorktreeSettings(Fields):
    """The client's `worktree` settings."""

    baseRef: str = "fresh"
    sparsePaths: list[Any] = []
    symlinkDirectories: list[Any] = []


def read(project: Project) -> WorktreeSettings:
    """Merge the files as the client does: lists add up, and of other values the last one wins."""
    merged: dict[str, Any] = {}
    for document in settings.session_documents(project):
        for key, value in _section(document, "worktree").items():
            if isinstance(value, list) and isinstance(merged.get(key), list):
                merged[key] = merged[key] + value
            else:
                merged[key] = value
    if not project.trusted:  # the lists of paths are about the session's own repository
        merged = {"baseRef": merged.get("baseRef")}
    return WorktreeSettings(merged)


def has_other_hook(project: Project, event_name: str) -> bool:
    """Whether the session has someone else's hook for this worktree event."""
    for document in settings.session_documents(project):
        groups = _section(document, "hooks").get(event_name)
        for _matcher, handler in settings.hook_handlers(groups):
            if not any(launcher in str(handler) for launcher in _OUR_LAUNCHERS):
                return True
    return False


def _section(document: dict[str, Any], key: str) -> dict[str, Any]:
    section = document.get(key)
    return section if isinstance(section, dict) else {}
