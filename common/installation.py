"""Which installation of Hookbook this is: the plugin, the package, or a copy in a project."""

from __future__ import annotations

import os

ROOT = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
COPY_DIR = ".claude/hooks/hookbook"
COPY_LAUNCHER = f"{COPY_DIR}/scripts/run-hook"
WORKTREE_HOOK_DIR = "worktree-hook"  # in the state folder
WORKTREE_LAUNCHER = f"hookbook/{WORKTREE_HOOK_DIR}/scripts/run-hook"
MANIFEST = "manifest.json"


def is_copy() -> bool:
    return os.path.isfile(os.path.join(ROOT, MANIFEST))


def recipe_names(root: str = ROOT) -> list[str]:
    folder = os.path.join(root, "recipes")
    files = os.listdir(folder) if os.path.isdir(folder) else []
    return sorted(f[:-3].replace("_", "-") for f in files if f.endswith(".py") and f[0].islower())


def recipe_module(name: str) -> str:
    return "recipes." + name.replace("-", "_")


def recipe_file(name: str, root: str = ROOT) -> str:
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
