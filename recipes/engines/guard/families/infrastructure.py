"""Terraform and the other tools that make infrastructure from code."""

from __future__ import annotations

from recipes.engines.guard.families.rule_tables import report_first
from recipes.engines.guard.rules import Rule
from recipes.engines.shell.call_patterns import PatternCall

TYPE_CHECKING = False
if TYPE_CHECKING:
    from recipes.engines.guard.judge import Judge
    from recipes.engines.shell.command import Command

DESTROY = Rule(
    "infra.destroy",
    harm="Destroys the resources of a stack, databases and buckets included.",
    safer="Show what would go, as with `terraform plan -destroy`, and let a person run it.",
    stops=[
        "terraform -chdir=infra destroy",
        "tofu destroy -target=aws_db_instance.main",
        "terragrunt run --all -- destroy",
        "npx serverless remove --stage prod",
        "sam delete --no-prompts",
        "terraform plan -destroy -out=plan && terraform apply plan",
    ],
    passes=["tofu plan -destroy -out=plan", "pulumi destroy --preview-only", "cdk diff"],
)
UNREVIEWED = Rule(
    "infra.unreviewed",
    harm="Applies changes that nobody has seen. A small edit can replace a database.",
    safer="Save a plan (`terraform plan -out=tfplan`), show it, then apply that file.",
    stops=["terraform apply -auto-approve", "yes yes | tofu apply", "pulumi up --yes"],
    passes=["terraform apply tfplan", "terraform apply -refresh-only -auto-approve", "pulumi up"],
)
STATE = Rule(
    "infra.state",
    harm="Drops or overwrites state, so that real resources are forgotten or made twice.",
    safer="Save it first (`terraform state pull > backup.tfstate`), or use a `removed` block.",
    stops=[
        "terraform state rm module.db",
        "terraform force-unlock -force 1234",
        "pulumi stack rm prod --force",
    ],
    passes=["terraform state list", "terraform state rm -dry-run module.db", "pulumi stack ls"],
)
RULES = [DESTROY, UNREVIEWED, STATE]

_TABLES = {
    DESTROY: """
        terraform|tofu|tf|terragrunt|terraspace|cdktf|pulumi|cdk|aws-cdk destroy|down|destroy-all
        pulumi dn
        atmos terraform destroy
        terramate run ... destroy
        terraform|tofu|tf|terragrunt apply -destroy|--destroy
        terragrunt run-all|run|stack ... destroy
        terragrunt run-all|run apply -destroy
        serverless|sls|sst remove
        sam|amplify|copilot|chalice delete
        amplify env remove
        copilot app|env|svc delete
        ampx sandbox delete
        azd down
        aws-nuke --no-dry-run
        cloud-nuke aws
        zappa undeploy
        nomad stop -purge
        nomad job stop -purge
    """,
    UNREVIEWED: """
        terragrunt ... apply|apply-all --terragrunt-non-interactive|--non-interactive
        pulumi up|update -y|--yes|-f|--skip-preview !--plan
        cdktf deploy|apply --auto-approve
        cdk|aws-cdk deploy --require-approval=never
    """,
    STATE: """
        terraform|tofu|tf|terragrunt state rm|push
        terraform|tofu|tf|terragrunt force-unlock
        terraform|tofu|tf|terragrunt workspace delete
        pulumi stack rm|remove
        pulumi state delete|remove
    """,
}
_APPROVALS = ("-auto-approve", "-auto-approve=true")
_APPLY = """
    terraform|tofu|tf|terragrunt apply !-refresh-only|--refresh-only
    terragrunt run-all|run apply !-refresh-only|--refresh-only
"""


def check(command: Command, judge: Judge) -> None:
    call = PatternCall(command)
    if report_first(call, judge, _TABLES) or call.is_dry_run():
        return
    plans = call.find(_APPLY)
    if plans is None:
        return
    if plans:
        if any(map(_plans_destruction, judge.checked)):
            judge.report(DESTROY, command)
    elif command.stdin is not None or _is_approved_in_advance(command):
        judge.report(UNREVIEWED, command)


def _is_approved_in_advance(command: Command) -> bool:
    words = list(command.args)
    for name, value in command.env.items():
        if name.startswith("TF_CLI_ARGS"):
            words += value.split()
    return any(word.endswith(_APPROVALS) for word in words)


def _plans_destruction(command: Command) -> bool:
    return "plan" in command.args and PatternCall(command).has("-destroy|--destroy")
