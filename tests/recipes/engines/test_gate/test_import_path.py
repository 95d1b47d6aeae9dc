"""Tests import the tree that they run in."""

import sys

import pytest

from tests.support.gate import BAD, GOOD, TESTS, started
from tests.support.suites import package
from tests.support.toolchain import need

pytestmark = pytest.mark.once


@pytest.mark.parametrize("install", ["editable", "plain"])
def test_an_install_from_elsewhere_does_not_stand_in_for_the_tree(stage, install):
    venv = stage.folder / "venv"
    stage.run(sys.executable, "-m", "venv", "--without-pip", str(venv))
    packages = next(venv.glob("lib/python*/site-packages"))
    if install == "editable":
        (packages / "shop.pth").write_text(f"{stage.root / 'src'}\n")
    else:
        (packages / "cart.py").write_text(GOOD)
    stage.commit({"setup.py": "", "src/cart.py": GOOD, "test_cart.py": TESTS})
    stage.git("worktree", "add", "--quiet", "../tree")
    stage.root = stage.cwd = stage.home / "tree"
    stage.env["PATH"] = f"{venv / 'bin'}:{stage.env['PATH']}"
    started(stage, {})
    stage.agent_writes("src/cart.py", BAD)
    assert "OK" in stage.shell_output("python3 -m unittest")
    stage.agent_runs("python3 -m unittest")
    reason = stage.stop().reason
    assert "test_total" in reason and "cannot tell" not in reason


def test_a_workspace_that_resolves_to_the_main_checkout_is_not_verified(stage):
    need("npm")
    files = {
        ".gitignore": "node_modules\ntrees\n",
        "package.json": package("top", "node -e \"require('api')\"", workspaces=["api"]),
        "api/package.json": package("api"),
        "api/index.js": "",
    }
    stage.commit(files)
    (stage.root / "node_modules").mkdir()
    (stage.root / "node_modules" / "api").symlink_to("../api")
    stage.git("worktree", "add", "--quiet", "trees/a")
    stage.root = stage.cwd = stage.root / "trees" / "a"
    started(stage, {})
    stage.agent_writes("api/index.js", "throw new Error()")
    assert "imports another copy of the code" in stage.stop().message
