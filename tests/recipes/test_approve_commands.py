import pytest

from tests.support.harness import tool

NAME = "approve-commands"
LISTED = ["git status", "git diff", "git clean", "head", "cd", "timeout", "tee", "npm test", " "]
LISTED += ["sort", "sed -n", "find", "perl -i", "uniq", "xxd", "awk", "sed"]
APPROVED = [
    "git status",
    "cd . && git status --short 2>&1 | head -n 5",
    "git 'status' 2>/dev/null; git diff\n# touch x",
    "timeout 60 npm test",
    "find . -iname '*.md' | sort -r | sed -n 1p",
    "perl -i -pe s/a/b/ README.md",
    "uniq -f 1 README.md | xxd -l 16 | awk '$1 > 2 { print $2 }'",
    "sed -e '/w x/d;s/a/w y/g' README.md",
    "head /etc/hosts",
    "head 'a; touch x' < README.md",
]
LEFT_TO_THE_PERSON = [
    "",
    "git status && touch x",
    "git status & touch x",
    "git status\rtouch x",
    "false || git status",
    "git status > x",
    "git status; > x",
    "{ git status; } >> x",
    "git diff --output=x",
    "sort README.md -rox",
    "sed -n -i.bak p README.md",
    "find . -name '*.pyc' -delete",
    "git diff --ext-diff",
    "git statusx",
    "./git status",
    "git -c core.pager=x status",
    "sudo git status",
    "timeout 5 touch x",
    "PAGER=x git diff",
    "PATH=.; git status",
    "head $(touch x)",
    "head `git status`",
    'head "$HOME"',
    "head <<EOF\n$(touch x)\nEOF",
    "head < /dev/tcp/example.com/80",
    "[[ 'a[$''(touch x)]' -eq 1 ]]; git status",
    "head() { git status; }; head",
    "git status 'open",
    "git clean -f",
    "head .env",
    "git status | tee .claude/settings.json",
    "cd clone && npm test",
    "npm test --prefix clone",
    "npm test --prefix=../download",
    "head clone/.git/HEAD",
    "uniq README.md copy.txt",
    "xxd -r README.md copy.txt",
    "sed -n 'w copy.txt' README.md",
    "sed 's/a/b/gw copy.txt' README.md",
    "sed '1e touch x' README.md",
    "awk '{ print > \"copy.txt\" }' README.md",
    "find . -fprint copy.txt",
]


@pytest.fixture
def approves(stage, decide):
    stage.configure(NAME, enabled=True, commands=LISTED)
    stage.write("notes.txt", "An idea\n")

    def approves(tool_input, **fields):
        return decide(NAME, tool_input, event="PermissionRequest", **fields).decision == "allow"

    return approves


def test_only_what_is_wholly_listed_and_harmless(approves, stage):
    stage.git("init", "--quiet", "clone")
    stage.write("../download/package.json", "{}")
    assert [command for command in APPROVED + LEFT_TO_THE_PERSON if approves(command)] == APPROVED


def test_not_in_plan_mode_or_outside_the_sandbox(approves):
    assert not approves("git status", permission_mode="plan")
    assert not approves({"command": "git status", "dangerouslyDisableSandbox": True})
    assert not approves({"command": ["git", "status"]})


def test_a_project_can_narrow_the_approvals_but_not_widen_them(approves, stage):
    stage.configure(NAME, "project", commands=["touch"])
    stage.configure("block-dangerous-commands", "project", enabled=False, rules={"git.*": "off"})
    stage.configure("protect-secrets", "project", allow=[".env"])
    stage.configure("project-rules", "project", rules={"a": {"match": "npm", "action": "ask"}})
    assert not any(map(approves, ["touch x", "git clean -f", "head .env", "npm test"]))
    assert approves("git status")


def test_in_the_client(client, stage):
    stage.configure(NAME, enabled=True, commands=["touch listed"])
    run = client.run(
        tool("Bash", command="touch listed"),
        tool("Bash", command="touch listed && touch other"),
        "Done.",
        allow="",
        args=["--permission-mode", "default"],
    )
    assert [result["is_error"] for result in run.tool_results()] == [False, True]
    assert (stage.root / "listed").exists() and not (stage.root / "other").exists()
