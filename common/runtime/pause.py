"""Recipes that are switched off for one session."""

from __future__ import annotations

from common import state

ALL = "*"


def paused(session_id: str) -> list[str]:
    """Recipe names, or ALL."""
    names = state.session_store(session_id).load("paused").get("recipes")
    return [name for name in names if isinstance(name, str)] if isinstance(names, list) else []


def set_paused(session_id: str, names: list[str]) -> None:
    state.session_store(session_id).save("paused", {"recipes": names})


def note_latest_session(root: str, session_id: str, transcript_path: str) -> None:
    """Remember the session that a command in a terminal should take for "this one"."""
    store, latest = state.project_store(root), {"id": session_id, "transcript": transcript_path}
    if store.load("latest-session") != latest:
        store.save("latest-session", latest)


def latest_session(root: str) -> tuple[str, str]:
    """The id and the transcript of the project's latest session; both empty if there was none."""
    latest = state.project_store(root).load("latest-session")
    return str(latest.get("id", "")), str(latest.get("transcript", ""))
