from common import state
from common.project import Project
from recipes.engines.client import settings_tracker


def test_the_clients_own_edit_is_taken_in_once_no_event_can_follow(stage, monkeypatch):
    def allowed():
        with settings_tracker.SettingsTracker(state.session_store(stage.session_id)) as tracker:
            tracker.refresh(Project(str(stage.root)))
            return tracker.in_force(str(file)).allow

    file = stage.write(".claude/settings.json", '{"permissions": {"deny": ["WebFetch"]}}')
    assert allowed() == []
    file.write_text('{"permissions": {"allow": ["Edit"]}}')
    assert allowed() == []
    monkeypatch.setattr(settings_tracker, "_MAX_EVENT_DELAY_SECONDS", -1)
    assert allowed() == ["Edit"]
