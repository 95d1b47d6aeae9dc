"""The rules about git."""

from __future__ import annotations

from recipes.engines.guard.rules import Rule

DISCARD = Rule(
    "git.discard-changes",
    harm="Throws away uncommitted changes, which git cannot bring back.",
    safer="Put `git stash &&` before it, which leaves the same clean tree and keeps the changes.",
    stops=[
        "git reset --hard",
        "git checkout -- .",
        "git restore src/app.py",
        "git switch --discard-changes main",
        "git rm -f src/app.py",
        "git stash || git reset --hard",
    ],
    passes=[
        "git stash -u && git reset --hard",
        "git commit -am wip && git checkout -f main",
        "git checkout -- README.md",
        "git restore --staged .",
        "git reset --soft HEAD~1",
    ],
)
CLEAN = Rule(
    "git.clean",
    harm="Deletes files that git has no copy of.",
    safer="Preview with `git clean -n`, name the folders to clean, or use `git stash -u`.",
    stops=["git clean -fd", "git clean -fX", "git stash && git clean -fd"],
    passes=["git clean -nd", "git clean -fdx dist", "git stash -u && git clean -fd"],
)
DROP_STASH = Rule(
    "git.drop-stash",
    harm="Deletes stashed work that is in neither the working tree nor a commit.",
    safer="Look with `git stash show -p`, or keep it with `git branch saved stash@{0}`.",
    stops=["git stash drop", "git stash clear"],
    passes=["git stash pop", "git stash apply && git stash drop", "git stash drop stash@{7}"],
)
DROP_COMMITS = Rule(
    "git.drop-commits",
    harm="Leaves commits on no branch, tag or remote.",
    safer="Keep them under another name first (`git branch backup NAME`), or push them.",
    stops=[
        "git branch -D wip",
        "git update-ref -d refs/heads/wip",
        "git branch -f wip main",
        "git branch | grep -v main | xargs git branch -D",
    ],
    passes=["git branch -d wip", "git branch -D main", "git push origin wip && git branch -D wip"],
)
REMOVE_WORKTREE = Rule(
    "git.remove-worktree",
    harm="Deletes a worktree or submodule checkout along with its uncommitted work.",
    safer="Commit or stash there first, then remove it without --force.",
    stops=["git worktree remove --force ."],
    passes=["git worktree prune", "git worktree remove --force ../missing"],
)
FORCE_PUSH = Rule(
    "git.force-push",
    harm="Rewrites a shared branch on the remote, dropping commits that others rely on.",
    safer="Push to a new branch, or undo with `git revert`. On your own, use --force-with-lease.",
    stops=[
        "git push -f origin main",
        "git push origin +HEAD:main",
        "git switch main && git push --force-with-lease",
        "git push --mirror",
    ],
    passes=["git push origin main", "git push --force-with-lease", "git push -fn origin main"],
)
DELETE_REMOTE_BRANCH = Rule(
    "git.delete-remote-branch",
    harm="Deletes a protected branch on the remote, or one whose commits exist nowhere else.",
    safer="Leave it to a person, or keep a local branch of it first.",
    stops=["git push origin --delete main", "git push origin :main"],
    passes=["git push origin --delete feature"],
)
REWRITE_HISTORY = Rule(
    "git.rewrite-history",
    harm="Rewrites every commit, so that all other clones stop matching.",
    safer="Do it in a fresh clone under a temp folder, and check the result there.",
    stops=[
        "git filter-branch --tree-filter 'rm -f key' HEAD",
        "git filter-repo --path src --force",
    ],
    passes=["git filter-repo --analyze", "git rebase main"],
)
PRUNE = Rule(
    "git.prune-history",
    harm="Removes the reflog or unreachable commits, which are how git mistakes get undone.",
    safer="Run plain `git gc`, which keeps recent ones.",
    stops=["git reflog expire --expire=now --all", "git gc --prune=now"],
    passes=["git gc --aggressive", "git reflog", "git prune -n"],
)

RULES = [
    DISCARD,
    CLEAN,
    DROP_STASH,
    DROP_COMMITS,
    REMOVE_WORKTREE,
    FORCE_PUSH,
    DELETE_REMOTE_BRANCH,
    REWRITE_HISTORY,
    PRUNE,
]
