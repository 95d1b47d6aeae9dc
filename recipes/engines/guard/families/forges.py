"""GitHub and GitLab, through gh and glab."""

from __future__ import annotations

from recipes.engines.file_kinds import is_secret
from recipes.engines.guard.patterns import report_first
from recipes.engines.guard.rules import Rule
from recipes.engines.shell.arguments import Arguments
from recipes.engines.shell.call_patterns import Call, fits
from recipes.engines.shell.unknown import shown

TYPE_CHECKING = False
if TYPE_CHECKING:
    from recipes.engines.guard.judge import Judge
    from recipes.engines.shell.command import Command

DELETE = Rule(
    "forge.delete",
    harm="Deletes a repository, release, issue, secret or key on the forge. No clone holds those.",
    safer="Close or archive it instead, or let a person delete it.",
    stops=[
        "gh release delete v1.0.0 --cleanup-tag",
        "gh secret delete DEPLOY_KEY",
        "glab repo delete shop/api",
        "gh api --method DELETE repos/shop/api/branches/main/protection",
        "gh api -XDELETE repos/shop/api/git/refs/heads/main",
    ],
    passes=[
        "gh pr close 7 --delete-branch",
        "gh cache delete --all",
        "gh api -X DELETE repos/shop/api/issues/comments/1",
        "gh api -X DELETE repos/shop/api/git/refs/heads/feature",
        "gh issue create --title delete --body 'gh repo delete'",
    ],
)
EXPOSE = Rule(
    "forge.visibility",
    harm="Changes who sees or owns a repository, or shares a secret. What is public gets copied.",
    safer="Leave that to its owner, after a search of the history for secrets.",
    stops=[
        "gh repo edit --visibility=public",
        "gh api -X PATCH repos/shop/api -F private=false",
        "gh repo create shop --public --source . --push",
        "gh repo archive shop/api --yes",
    ],
    passes=["gh repo edit --description 'A public API'", "gh repo create shop --private --push"],
)
OVERRIDE = Rule(
    "forge.override",
    harm="Overrides a branch's protection or its history on the forge.",
    safer="Let the checks and reviews finish: `gh pr merge --auto`.",
    stops=["gh pr merge 7 --admin --squash", "gh repo sync shop/fork --force"],
    passes=["gh pr merge 7 --squash --delete-branch", "gh repo sync"],
)
RULES = [DELETE, EXPOSE, OVERRIDE]

_TABLES = {
    DELETE: """
        gh|glab repo|project|release|issue|incident|gist|secret|variable|codespace delete|remove
        gh|glab ssh-key|gpg-key|deploy-key|schedule|label|milestone delete
        gh release delete-asset
        gh repo deploy-key delete
        hub delete
    """,
    EXPOSE: """
        gh|glab repo edit|update --visibility
        gh repo create --public --push
        gh|glab repo archive|transfer|rename !--format
    """,
    OVERRIDE: """
        gh pr merge --admin
        gh repo sync --force
    """,
}
_API = "-X -f -F -H -q -t --method --field --raw-field --header --jq --template --input --hostname"
_ROUTINE = (
    "*/comments/*|*/notes/*|*/reactions/*|*/labels/*|*/assignees|*/requested_reviewers|*/caches*"
    "|*/subscription|*/starred/*|*/reviews/*|*/artifacts/*|*/lock|*/sub_issue"
)
_EXPOSING = "private=false|visibility=public|new_owner=*"
_MUTATIONS = ("deleteRepository", "deleteIssue(", "deleteProjectV2(", "deleteBranchProtectionRule")


def check(command: Command, judge: Judge) -> None:
    if command.args[:1] != ["api"]:
        call = Call(command)
        if secrets := list(filter(is_secret, call.after("gist|snippet create") or [])):
            judge.report(EXPOSE, command, shown(", ".join(secrets)))
        report_first(call, judge, _TABLES)
        return
    arguments = Arguments(command.args[1:], _API)
    method = (arguments.value("-X", "--method") or "").upper()
    fields = arguments.values("-f", "-F", "--field", "--raw-field")
    endpoint = "".join(arguments.operands[:1])
    _, is_branch, branch = endpoint.partition("/git/refs/heads/")
    protected = any(fits(name, branch) for name in judge.settings.protected_branches)
    if method == "DELETE" and (protected if is_branch else not fits(_ROUTINE, endpoint)):
        judge.report(DELETE, command, shown(endpoint))
    elif endpoint == "graphql" and any(name in text for text in fields for name in _MUTATIONS):
        judge.report(DELETE, command)
    elif protected and "force=true" in fields:
        judge.report(OVERRIDE, command, shown(branch))
    elif method != "GET" and any(fits(_EXPOSING, field) for field in fields):
        judge.report(EXPOSE, command, shown(endpoint))
