import json
import shutil

import pytest

from recipes.engines.worktrees.lockfiles import install_commands
from tests.support.missing import unavailable
from tests.support.worktrees import RECIPE, create, prepare, remove

PNPM = "pnpm install --frozen-lockfile"


@pytest.mark.parametrize(
    "names, wanted",
    [
        ("README.md", []),
        ("uv.lock package-lock.json", ["uv sync --frozen", "npm ci"]),
        ("package-lock.json pnpm-lock.yaml", [PNPM]),
        ("yarn.lock .yarnrc.yml", ["yarn install --immutable"]),
        ("-web/pnpm-lock.yaml", [f"cd ./-web && {PNPM}"]),
        ("$(x)/pnpm-lock.yaml", [f"cd './$(x)' && {PNPM}"]),
        ("examples/a/yarn.lock vendor/yarn.lock a/b/c/yarn.lock", []),
    ],
)
def test_each_project_gets_the_command_of_its_lockfile(stage, names, wanted):
    for name in names.split():
        stage.write(name, "")
    assert install_commands(str(stage.root), names.split()) == wanted


def test_the_declared_manager_wins_and_shared_packages_are_left_alone(stage):
    names = ["pnpm-lock.yaml", "package-lock.json"]
    for name in names:
        stage.write(name, "")
    stage.write("package.json", '{"packageManager": "npm@11.0.0"}')
    assert install_commands(str(stage.root), names) == ["npm ci"]
    (stage.root / "node_modules").symlink_to(stage.home)
    assert install_commands(str(stage.root), names) == []


@pytest.mark.once
def test_auto_installs_with_the_real_npm(stage):
    if not shutil.which("npm"):
        unavailable("needs npm")
    package = {"name": "shop", "dependencies": {"dep": "file:dep"}}
    packages = {
        "": package,
        "dep": {"version": "1.0.0"},
        "node_modules/dep": {"resolved": "dep", "link": True},
    }
    prepare(stage).commit(
        {
            ".npmrc": "audit=false\nupdate-notifier=false\n",
            "package.json": json.dumps(package),
            "package-lock.json": json.dumps({"lockfileVersion": 3, "packages": packages}),
            "dep/package.json": '{"name": "dep", "version": "1.0.0"}',
        }
    )
    stage.configure(RECIPE, setup="auto")
    worktree = create(stage)
    assert (worktree / "node_modules/dep").resolve() == worktree / "dep"
    assert remove(stage, worktree).silent
