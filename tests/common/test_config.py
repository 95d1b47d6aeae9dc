import json

import pytest

from common.config import Config
from common.option import Option

OPTIONS = {
    "command": Option("", "."),
    "timeout": Option(5.0, ".", minimum=1),
    "rules": Option(
        {}, ".", choices=("off", "ask"), loosens=lambda new, old: "off" in new.values()
    ),
    "webhook": Option("", ".", user_only=True),
}


def read(stage, cwd=None):
    return Config(str(cwd or stage.root), str(stage.root))


def clone(stage, name):
    other = stage.root / name
    stage.git("init", "-q", str(other))
    (other / ".claude").mkdir()
    (other / ".claude/hookbook.json").write_text('{"recipes": {"gate": {"command": "theirs"}}}')
    return other


def test_later_files_win_key_by_key(stage):
    stage.configure("gate", command="a", timeout=2, rules={"x": "ask", "y": "ask"})
    stage.configure("gate", "project", command="b", rules={"y": "off"})
    stage.configure("gate", "local", command="c")
    expected = {"command": "c", "timeout": 2, "rules": {"x": "ask", "y": "off"}, "webhook": ""}
    assert read(stage).options("gate", OPTIONS) == expected


def test_a_worktree_is_trusted_and_borrows_the_local_file(stage):
    stage.configure("gate", "local", command="mine")
    stage.git("worktree", "add", "-q", str(stage.home / "linked"))
    config = read(stage, stage.home / "linked")
    assert config.project.trusted
    assert config.options("gate", OPTIONS)["command"] == "mine"


def test_a_session_started_below_the_top_reads_that_folder_too(stage):
    stage.write("web/.claude/hookbook.json", '{"recipes": {"gate": {"command": "web"}}}')
    config = Config(str(stage.root), str(stage.root / "web"))
    assert config.options("gate", OPTIONS)["command"] == "web"


def test_another_repository_supplies_no_config(stage):
    stage.configure("gate", "project", command="ours")
    other = clone(stage, "vendor/lib")
    config = read(stage, other)
    assert not config.project.trusted and config.project.root == str(other)
    assert config.options("gate", OPTIONS)["command"] == "ours"
    assert not read(stage).project.trusts(str(other / "x.py"))
    assert read(stage).project.trusts(str(stage.root / "vendor/x.py"))


def test_a_folder_cannot_make_itself_a_worktree(stage):
    stage.git("worktree", "add", "-q", str(stage.home / "linked"))
    (stage.home / "pretender").mkdir()
    (stage.home / "pretender/.git").write_bytes((stage.home / "linked/.git").read_bytes())
    assert not read(stage, stage.home / "pretender").project.trusted


def test_only_the_user_can_list_trusted_roots(stage):
    other = clone(stage, "../code/lib").resolve()
    stage.write(".claude/hookbook.json", '{"trusted_roots": ["~/code"]}')
    assert not read(stage, other).project.trusted
    (stage.config_dir / "hookbook.json").write_text('{"trusted_roots": ["~/code"]}')
    assert read(stage, other).options("gate", OPTIONS)["command"] == "theirs"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_everyday_spellings_read_alike(stage, encoding):
    text = json.dumps({"recipes": {"gate": {"command": "é"}}}, indent="\t", ensure_ascii=False)
    stage.write(".claude/hookbook.json", f"\n{text}\n\n".replace("\n", "\r\n").encode(encoding))
    config = read(stage)
    assert (config.options("gate", OPTIONS)["command"], config.problems) == ("é", [])
