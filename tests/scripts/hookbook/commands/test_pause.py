from tests.support.command_line import GUARD


def test_a_pause_lasts_one_session(stage):
    stage.start()
    assert "Paused" in stage.cli("pause", GUARD).stdout
    assert stage.propose("rm -rf ~/x /").decision != "deny"
    assert f"paused  {GUARD}" in stage.slash("list")
    paused_session = stage.session_id
    stage.session_id = "another"
    assert stage.propose("rm -rf /").decision == "deny"
    stage.session_id = paused_session
    resumed = stage.send("SessionStart", source="resume")
    assert f"still paused in this session: {GUARD}." in resumed.message
    stage.slash("pause")
    assert stage.propose("rm -rf /").silent
    assert "Resumed" in stage.slash(f"resume {GUARD}")
    assert stage.propose("rm -rf /").decision == "deny"
