"""Which recipes are paused in a session, and which session a terminal command should pause."""

from __future__ import annotations

from common import state

ALL = "*"


def paused(session_id: str) -> list[str]:
    """The names of the paused recipes. ALL among them stands for every recipe."""
    names = state.session_store(session_id).load("paused").get("recipes")
    if not isinstance(names, list):
        return []
    return [name for name in names if isinstance(name, str)]


def set_paused(session_id: str, names: list[str]) -> None:
    """Replace the list of paused recipes. Raises OSError if it cannot be stored."""
    state.session_store(session_id).save("paused", {"recipes": names})


def note_latest_session(root: str, session_id: str, transcript_path: str) -> None:
    """Remember, if possible, the session that a command in a terminal takes for "this one"."""
    store = state.project_store(root)
    latest = {"id": session_id, "transcript": transcript_path}
    try:
        if store.load("latest-session") != latest:
            store.save("latest-session", latest)
    except OSError:  # a recipe that needs the state folder will say so itself
        pass


def latest_session(root: str) -> tuple[str, str]:
    """The id and the transcript of the project's latest session; both empty if there was none."""
    latest = state.project_store(root).load("latest-session")
    return str(latest.get("id", "")), str(latest.get("transcript", ""))
