import pytest

from tests.support.worktrees import RECIPE, create, prepare, remove


@pytest.fixture
def stage(stage):
    return prepare(stage)


def test_setup_runs_once_with_the_ports_and_what_it_made_can_go(stage):
    setup = 'echo "$HOOKBOOK_WORKTREE_NAME $PORT" | tee -a .env "$HOOKBOOK_MAIN_CHECKOUT/ran" >a.db'
    stage.configure(RECIPE, setup=setup, ports={"PORT": 3000})
    place = create(stage)
    assert create(stage) == place and stage.read("ran") == "w 3010\n"
    assert remove(stage, place).silent and not place.exists()


@pytest.mark.once
@pytest.mark.parametrize(("setup", "told"), [("echo no; exit 3", "status 3"), ("sleep 9", "1 s")])
def test_a_failed_setup_is_told_and_tried_again(stage, setup, told):
    stage.configure(RECIPE, setup=setup, setup_timeout=1)
    stage.cwd = create(stage)
    answer = stage.propose("true")
    assert told in answer.message and told in answer.context and stage.propose("true").silent
    (stage.cwd / ".env").write_text("KEY=edited\n")
    stage.configure(RECIPE, setup="touch a.db")
    assert (create(stage) / "a.db").exists()
    place = stage.cwd
    stage.cwd = stage.root
    assert remove(stage, place).reason.endswith("rebuilt: .env.")
