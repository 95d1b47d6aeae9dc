from common import repository


def test_root_branch_and_main_checkout_are_read_from_files(stage):
    linked = stage.home / "linked tree"
    stage.git("worktree", "add", "-q", "-b", "feat/x", str(linked))
    assert repository.find_root(str(linked / "not" / "there")) == str(linked)
    assert repository.branch(str(linked)) == "feat/x"
    assert repository.main_checkout(str(linked)) == str(stage.root)
    stage.git("checkout", "-q", "--detach")
    assert repository.branch(str(stage.root)) == ""
