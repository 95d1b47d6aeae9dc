import os

from recipes.engines.toolchain import locate


def install(folder, name):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / name).write_text("#!/bin/sh\n")
    (folder / name).chmod(0o755)
    return str(folder / name)


def make_venv(folder, name="ruff"):
    program = install(folder / "bin", name)
    (folder / "pyvenv.cfg").write_text("")
    return program


def test_the_nearest_copy_wins_and_the_search_ends_at_the_root(tmp_path):
    root = tmp_path / "repo"
    make_venv(tmp_path / ".venv", "outside")
    top = make_venv(root / ".venv")
    inner = make_venv(root / "api" / "venv")
    assert locate.own_program("ruff", str(root / "api" / "src"), str(root)) == inner
    assert locate.own_program("ruff", str(root / "web"), str(root)) == top
    assert locate.own_program("outside", str(root), str(root)) is None
    assert locate.own_program("outside", str(tmp_path), str(root)) is None


def test_a_folder_that_is_merely_named_env_is_no_virtualenv(tmp_path):
    install(tmp_path / "env" / "bin", "ruff")
    assert locate.virtualenv(str(tmp_path), str(tmp_path)) is None


def test_a_worktree_borrows_from_the_main_checkout_only_when_asked(tmp_path):
    prettier = install(tmp_path / "main" / "web" / "node_modules" / ".bin", "prettier")
    start = str(tmp_path / "tree" / "web")
    root = str(tmp_path / "tree")
    assert locate.own_program("prettier", start, root) is None
    assert locate.own_program("prettier", start, root, str(tmp_path / "main")) == prettier
    tools = os.path.dirname(prettier)
    assert tools not in locate.environment(start, root)["PATH"]
    assert tools in locate.environment(start, root, str(tmp_path / "main"))["PATH"]


def test_the_environment_activates_the_project_and_drops_relative_entries(tmp_path, monkeypatch):
    make_venv(tmp_path / ".venv")
    (tmp_path / ".env").write_text("DATABASE_URL=dev\n")
    monkeypatch.setenv("PATH", os.pathsep.join([".", "/usr/bin"]))
    env = locate.environment(str(tmp_path), str(tmp_path))
    assert env["PATH"].split(os.pathsep) == [str(tmp_path / ".venv" / "bin"), "/usr/bin"]
    assert env["VIRTUAL_ENV"] == str(tmp_path / ".venv")
    assert "DATABASE_URL" not in env
