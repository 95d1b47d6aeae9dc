from functools import partial

import pytest

from recipes.project_rules import recipe
from tests.support.harness import tool

NAME = "project-rules"
RULES = {
    "pnpm": {"match": "npm", "action": "rewrite", "to": "pnpm"},
    "uv": {"match": "pip install", "action": "rewrite", "to": "uv pip install"},
    "lease": {
        "match": "git push -f|--force",
        "action": "rewrite",
        "to": "git push --force-with-lease",
    },
    "hooks": {"match": ["git commit --no-verify|-n", "git push --no-verify"]},
    "main": {"match": "git commit", "branches": ["main", "release/*"], "action": "ask"},
    "slow": {"match": "pytest !-k", "action": "warn", "message": "That takes long."},
    "link": {"match": "pnpm link"},
}


@pytest.fixture
def judge(stage, decide):
    stage.configure(NAME, enabled=True, rules=RULES)
    return partial(decide, NAME)


def test_decisions(judge):
    wanted = {
        "env A=1 sh -c 'git -C . commit -anm x'": "deny",
        "git push origin --no-verify": "deny",
        "git commit -m '--no-verify'": "ask",
        "git checkout README.md && git commit": "ask",
        "git switch -c topic && git commit -m 'no --no-verify'": "",
        "git checkout -b release/2 && git commit": "ask",
        "git log -n 1; echo git commit; grep npm README.md": "",
        "sh -c 'npm test'": "deny",
        "tool=npm; $tool test": "deny",
        "git push -uf": "deny",
        "npm link": "deny",
    }
    assert {command: judge(command).decision for command in wanted} == wanted


def test_rewriting_changes_only_the_matched_words(judge):
    wanted = {
        "npm i && echo npm | sudo npm  test # npm": "pnpm i && echo npm | sudo pnpm  test # npm",
        'for d in a é; do (cd "$d"; npm ci); done': 'for d in a é; do (cd "$d"; pnpm ci); done',
        "pip install -U 'a>1'": "uv pip install -U 'a>1'",
        "git -C . push origin -f topic": "git -C . push --force-with-lease origin topic",
    }
    for command, new in wanted.items():
        reply = judge({"command": command, "timeout": 5})
        assert reply.parts["updated_input"] == {"command": new, "timeout": 5}
        assert new in reply.parts["context"] and not reply.decision


def test_what_already_follows_a_rule_is_left_alone(judge, stage):
    rules = {
        "run": {"match": "ruff", "action": "rewrite", "to": "uv run ruff"},
        "python": {"match": "python", "unless": ["uv run", "python --version"]},
    }
    stage.configure(NAME, rules=rules)
    assert judge("ruff check").parts["updated_input"] == {"command": "uv run ruff check"}
    assert not judge("uv run ruff check; uv run python a.py; python --version")
    assert judge("python a.py").decision == judge("python3 -m ruff").decision == "deny"


def test_a_warning_decides_nothing(judge):
    reply = judge("uv run pytest")
    assert "That takes long." in reply.parts["context"] and not reply.decision
    assert not judge("pytest -k login") and not judge("pytest", event="PreSkillShellCommand")


def test_what_cannot_be_rewritten_is_denied(judge):
    assert "Use `pnpm` instead." in judge("npm test", "PowerShell").reason
    assert judge("npm test", event="PreSkillShellCommand").decision == "deny"


def test_a_local_file_can_switch_one_rule_off(judge, stage):
    stage.configure(NAME, "local", rules={"main": {"action": "off"}})
    assert not judge("git commit") and judge("git commit -n")


def test_the_guard_judges_the_rewritten_command(stage):
    rule = {"match": "tidy", "action": "rewrite", "to": "git clean -fd"}
    stage.configure(NAME, enabled=True, rules={"tidy": rule})
    stage.write("notes.txt", "An idea\n")
    answer = stage.propose("tidy")
    assert answer.decision == "ask" and "notes.txt, untracked" in answer.reason


@pytest.mark.parametrize(
    "rule, fault",
    [
        ({"mach": "npm"}, "Did you mean match?"),
        ({"match": "npm", "action": "block"}, "unknown action block"),
        ({"match": [7]}, "match is not text"),
        ({"message": "No."}, 'without a "match"'),
        ({"match": "npm", "action": "rewrite"}, 'needs both "to"'),
    ],
)
def test_a_faulty_rule_is_named(rule, fault):
    assert fault in recipe.options["rules"].fault({"mine": rule})


def test_in_the_client(client, stage):
    rules = {
        "folders": {
            "match": "touch",
            "action": "rewrite",
            "to": "mkdir",
            "message": "Use folders.",
        },
        "main": {"match": "git commit", "branches": "main", "message": "Make a branch first."},
    }
    stage.configure(NAME, "project", enabled=True, rules=rules)
    run = client.run(
        tool("Bash", command="touch made"),
        tool("Bash", command="git commit --allow-empty -m Second"),
        "Done.",
    )
    assert (stage.root / "made").is_dir() and run.model_saw("Use folders.")
    assert run.model_saw("Make a branch first.") and stage.git("rev-list", "--count", "HEAD") == "1"
