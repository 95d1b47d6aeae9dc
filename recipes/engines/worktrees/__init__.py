"""Adding and removing the git worktrees that sessions work in.

Start at `add_worktree` and `remove_worktree`. They, and the modules that take a `Repo`, load
GitPython. `errors`, `naming`, `setup_command` and `worktree_registry` are quick to load.
"""
