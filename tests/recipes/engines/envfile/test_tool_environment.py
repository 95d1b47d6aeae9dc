import os
import sys

import pytest

from common.config import Config
from recipes.engines.envfile import tool_environment
from recipes.engines.toolchain import locate


def environment(stage, *, load_env):
    root = str(stage.root)
    load_variables = tool_environment.loader({"load_env": load_env})
    return locate.environment(root, root, app_variables=load_variables(Config(root, root), root))


def test_the_projects_tools_are_on_path_and_its_env_file_only_by_option(stage):
    stage.write(".env", "DATABASE_URL=postgres://dev\nPATH=/nowhere\n")
    tools = str(stage.write("node_modules/.bin/prettier", "").parent)
    plain = environment(stage, load_env=False)
    loaded = environment(stage, load_env=True)
    assert "DATABASE_URL" not in plain and loaded["DATABASE_URL"] == "postgres://dev"
    assert plain["PATH"] == loaded["PATH"] and plain["PATH"].split(os.pathsep)[0] == tools


def test_without_dotenv_only_the_option_fails_and_names_the_fix(stage, monkeypatch):
    monkeypatch.setitem(sys.modules, "recipes.engines.envfile.variables", None)
    assert environment(stage, load_env=False)["PATH"]
    with pytest.raises(tool_environment.DotenvMissingError, match=r"python-dotenv.*setup"):
        environment(stage, load_env=True)
