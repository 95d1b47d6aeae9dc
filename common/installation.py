"""Hookbook's installations: the plugin, the package, a project's copy, and the worktree hook."""

from __future__ import annotations

import os

from common import jsonfile

ROOT = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
COPY_DIR = ".claude/hooks/hookbook"
COPY_LAUNCHER = f"{COPY_DIR}/scripts/run-hook"
WORKTREE_HOOK_DIR = "worktree-hook"  # in the state folder
WORKTREE_LAUNCHER = f"hookbook/{WORKTREE_HOOK_DIR}/scripts/run-hook"
MANIFEST = "manifest.json"


def is_copy() -> bool:
    """Whether the running code is a copied tree, which has only some of the recipes."""
    return os.path.isfile(os.path.join(ROOT, MANIFEST))


def recipe_names(root: str = ROOT) -> list[str]:
    """The names of the recipes in a tree, sorted."""
    folder = os.path.join(root, "recipes")
    if not os.path.isdir(folder):
        return []
    files = [file for file in os.listdir(folder) if file.endswith(".py") and file[0].islower()]
    return sorted(file.removesuffix(".py").replace("_", "-") for file in files)


def recipe_module(name: str) -> str:
    """The name by which a recipe is imported."""
    return "recipes." + name.replace("-", "_")


def recipe_file(name: str, root: str = ROOT) -> str:
    """The path of a recipe's source, which need not exist."""
    return os.path.join(root, "recipes", name.replace("-", "_") + ".py")


def command(words: str, in_session: bool) -> str:
    """A Hookbook command in the form that its reader can run: a plugin puts nothing on PATH."""
    if in_session and os.environ.get("CLAUDE_PLUGIN_ROOT") and not is_copy():
        return f"/hookbook:{words}"
    script = os.path.join(ROOT, "scripts", "hookbook")
    if not os.path.isdir(script):  # the package keeps the CLI outside this tree
        return f"hookbook {words}"
    import shlex

    return f"python3 {shlex.quote(script)} {words}"


def is_registered(launcher: str, event_name: str, settings_file: str) -> bool:
    """Whether one of the client's settings files has it run this launcher for the event."""
    try:
        hooks = jsonfile.read(settings_file).get("hooks")
    except jsonfile.BadFile:
        return False
    return isinstance(hooks, dict) and launcher in str(hooks.get(event_name))


def recipes_left_to_copy(project_dir: str, event_name: str) -> list[str]:
    """The recipes that the project's copy runs for this event, and that this tree so must not."""
    if not project_dir or not os.path.isfile(os.path.join(project_dir, COPY_LAUNCHER)):
        return []
    copy = os.path.join(project_dir, COPY_DIR)
    if os.path.samefile(copy, ROOT):
        return []
    settings_file = os.path.join(project_dir, ".claude", "settings.json")
    if not is_registered(COPY_LAUNCHER, event_name, settings_file):
        return []
    try:
        recipes = jsonfile.read(os.path.join(copy, MANIFEST)).get("recipes")
    except jsonfile.BadFile:
        return []
    if not isinstance(recipes, dict):
        return []
    return list(recipes)
