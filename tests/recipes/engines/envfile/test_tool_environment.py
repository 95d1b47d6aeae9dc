import os
import sys

import pytest

from common.config import Config
from recipes.engines.envfile import tool_environment


def for_tools(stage, folder, **options):
    return tool_environment.for_tools(Config(str(folder), str(stage.root)), str(folder), **options)


def test_the_projects_tools_are_on_path_and_its_env_file_only_by_option(stage):
    stage.write(".env", "DATABASE_URL=postgres://dev\nPATH=/nowhere\n")
    tools = str(stage.write("node_modules/.bin/prettier", "").parent)
    plain, loaded = for_tools(stage, stage.root), for_tools(stage, stage.root, load_env=True)
    assert "DATABASE_URL" not in plain and loaded["DATABASE_URL"] == "postgres://dev"
    assert plain["PATH"] == loaded["PATH"] and plain["PATH"].split(os.pathsep)[0] == tools


def test_a_worktree_gets_the_main_checkouts_tools_only_when_it_borrows(stage):
    tools = str(stage.write("node_modules/.bin/prettier", "").parent)
    tree = stage.home / "tree"
    stage.git("worktree", "add", "--quiet", str(tree))
    assert tools not in for_tools(stage, tree)["PATH"]
    assert tools in for_tools(stage, tree, borrow=True)["PATH"]


def test_without_dotenv_only_the_option_fails_and_names_the_cure(stage, monkeypatch):
    monkeypatch.setitem(sys.modules, "recipes.engines.envfile.variables", None)
    assert for_tools(stage, stage.root)["PATH"]
    with pytest.raises(tool_environment.NoEnvironment, match=r"python-dotenv.*setup"):
        for_tools(stage, stage.root, load_env=True)
