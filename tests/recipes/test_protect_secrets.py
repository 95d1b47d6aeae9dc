import json
from functools import partial

import pytest

from tests.support.harness import tool

NAME = "protect-secrets"
VALUE = "correct-horse-battery"

STOPS = {
    "secrets.read": [
        "cat .env",
        "cd web && head -3 ../.env | sort",
        "cat .en*",
        "sudo cat ~/.ssh/id_ed25519",
        "cat ~/.aws/*",
        "cat settings",
        "grep MAIL .env",
        "grep -rn MAIL_PASSWORD .",
        "grep -ri 'mail.*word\\|nothing'",
        "rg -uu MAIL_PASSWORD",
        "grep -rE '^(DB|MAIL)_[[:upper:]]+=' .",
        "grep -r '\\<MAIL_\\(USER\\|PASSWORD\\)' .",
        "grep -rv nothing .",
        "grep -r -B1 PORT .",
        "sed 's/=(.*)/\\1/' .env",
        "sed 's/NOTE=.*/NOTE=/' .env",
        "cat secrets.yml",
        "sed -n 1p .env",
        "base64 < .env",
        'echo "$(cat .env)"',
        'x=$(grep MAIL .env); echo "$x"',
        "cat .env | xargs",
        'while read -r line; do echo "$line"; done < .env',
        'echo "$(< .env)"',
        "diff .env .env.example",
        "find . -name '.env*' -exec cat {} +",
        "git show HEAD:.env",
        "ssh web cat /srv/shop/.env",
        "cat /proc/self/environ | tr '\\0' '\\n'",
        "cat ~/.npmrc",
        "cat ~/.claude/hookbook/changes/v1/shop/objects/ab",
        "cat ~/.claude/hookbook/sessions/1/shell.v1/all.sh",
        "python3 -c \"print(open('.env').read())\"",
        "node -p \"require('fs').readFileSync('.env', 'utf8')\"",
    ],
    "secrets.stage": ["git add -f .env", "git add .", "cd web && git add -A", "git add web"],
    "secrets.environment": [
        "env",
        "printenv | sort",
        "set",
        "export -p",
        "env | grep -i token",
        "env | grep SHOP",
        "printenv SHOP_TOKEN",
        'source .env && echo "$MAIL_PASSWORD"',
        "docker exec web env",
        "python3 -c 'import os; print(dict(os.environ))'",
        "node -e 'console.log(process.env)'",
    ],
}
PASSES = [
    "cat .env.example ~/.ssh/id_ed25519.pub ~/.ssh/config server.pem .npmrc",
    "cp .env.example .env",
    "set -a; source .env; set +a; npm start",
    "export $(grep -v '^#' .env | xargs) && make",
    "env $(cat .env) make",
    'while read -r line; do export "$line"; done < .env',
    'echo "$SHOP_TOKEN" | docker login --password-stdin; echo "${#SHOP_TOKEN} ${SHOP_TOKEN:+set}"',
    "grep process.env -r .",
    "grep -rn .env README.md",
    "grep -rE 'config\\.(a|b)' .; grep -r 'a || b' .; grep -rF '.*' .; grep -rw MAIL .",
    "grep -rE '^(<{7}|={7})' .; grep -rn PORT .",
    "rg --color never process.env web; yq e .spec.env pod.yml; jq --arg a b .data.key x.json",
    "git diff -- . ':!.env'",
    "sed -E 's/^([^=]+)=.*/\\1/' .env; sed 's/\\(=\\).*/\\1***/' .env",
    "cat .envrc chart/secrets.yaml",
    "env | grep AWS_REGION; echo $TOKEN_COUNT $TOKENIZERS_PARALLELISM $CACHE_KEY",
    "grep -rl MAIL_PASSWORD .",
    "grep -r MAIL_PASSWORD . --include='*.py'",
    "grep -r MAIL_PASSWORD . --exclude='.env*'",
    "rg MAIL_PASSWORD",
    "grep -q MAIL .env && echo yes",
    "cut -d= -f1 .env",
    "cat .env | sed 's/=.*/=.../' | sort",
    "grep -o '^[A-Z_]*=' .env",
    "awk -F= '{print $1}' .env",
    "sed -i s/a/b/ .env",
    "cat .env | wc -l; ls -l .env; cat .env > /tmp/copy",
    "echo A=1 | tee -a .env; echo .env >> .gitignore",
    "jq .key package.json",
    "ssh -i ~/.ssh/id_ed25519 web uptime",
    "docker run --env-file .env shop",
    "git commit -m 'cat .env'; git log --oneline -- .env",
    "git add README.md .env.example; git add -u",
    "git add . ':!web/.env.local'",
    "echo '.env*' >> .gitignore && git add -A",
    "env A=1 make; set -e; export A=1; printenv PATH; env | grep LANG; env | cut -d= -f1",
    "python3 -c 'import os; print(os.environ[\"HOME\"])'",
    "python3 -c \"t = open('.env').read(); open('.env', 'w').write(t); print('done')\"",
]


@pytest.fixture
def judge(stage, decide, monkeypatch):
    monkeypatch.setenv("SHOP_TOKEN", VALUE)
    stage.commit({".gitignore": "/.env\n", ".env.example": "MAIL_PASSWORD=\n"})
    stage.write(".env", f"\ufeffMAIL_PASSWORD={VALUE}\r\nNOTE='a\r\nINSIDE=1'\r\n")
    stage.write("web/.env.local", "WEB_TOKEN=1\nPORT=3000\n")
    stage.write(".envrc", "use flake\n")
    stage.write("chart/secrets.yaml", "password: {{ .Values.password }}\n")
    stage.write("server.pem", "-----BEGIN CERTIFICATE-----\n")
    stage.write(".npmrc", "//registry.example.com/:_authToken=${NPM_TOKEN}\n")
    stage.write("../.npmrc", f"//registry.example.com/:_authToken={VALUE}\n")
    stage.write("../.aws/credentials", "[default]\n")
    (stage.root / "settings").symlink_to(".env")
    return partial(decide, NAME)


def test_shell_commands(judge):
    wanted = {command: rule for rule, commands in STOPS.items() for command in commands}
    wanted.update(dict.fromkeys(PASSES))
    replies = {command: judge(command) for command in wanted}
    assert [c for c, reply in replies.items() if reply.parts.get("rule") != wanted[c]] == []
    assert not any(VALUE in reply.reason for reply in replies.values())


def test_a_refusal_has_the_names_and_no_part_of_a_value(judge, stage):
    reply = judge({"file_path": str(stage.root / ".env")}, "Read")
    assert reply.decision == "deny" and "values: MAIL_PASSWORD, NOTE\n" in reply.reason
    assert "no such file" in judge({"file_path": ".env.production"}, "Read").reason


def test_the_grep_tool_stops_only_when_a_secret_line_would_show(judge):
    def stops(**fields):
        return bool(judge({"output_mode": "content", **fields}, "Grep"))

    assert stops(pattern=".", path=".env") and stops(pattern="MAIL", glob=".env*")
    assert stops(pattern="web_token", **{"-i": True})
    assert not stops(pattern="MAIL")  # git ignores that file, and so does the tool
    assert not stops(pattern="WEB_TOKEN", glob="*.{js,ts}") and not stops(pattern="import")
    assert not stops(pattern="MAIL", path=".env", output_mode="count")


def test_powershell(judge):
    assert judge(r"Get-Content .\.env", "PowerShell") and judge("gci env:", "PowerShell")
    assert not judge("Get-Content README.md; gci env:PATH", "PowerShell")


def test_options(judge, stage):
    stage.configure(NAME, action="ask", allow=["web"], paths=["config/*.yml"])
    assert judge("cat config/mail.yml").decision == "ask"
    assert not judge("cat web/.env.local; git add web")
    assert judge("cat .env", event="PreSkillShellCommand").decision == "deny"


def test_tracked_files_and_new_repositories(judge, stage):
    stage.git("add", "web")
    assert not judge("git add web/.env.local")
    stage.write("../new/.env", "A=1\n")
    assert judge("cd ../new && git init && git add .")
    stage.write("../new/.gitignore", ".env\n")
    assert not judge("cd ../new && git init && git add .")


@pytest.mark.parametrize("value", [None, 7, ["a"], "", "a\0b", "\ud800", "x" * 5000])
def test_odd_input_is_no_crash(judge, value):
    assert not judge({"file_path": value}, "Read")
    assert not judge(
        {"path": value, "pattern": "z", "glob": value, "output_mode": "content"}, "Grep"
    )


def test_an_unreadable_command_is_asked_about_once(stage):
    assert stage.propose("cat .env\necho 'open").reason.count("Hookbook") == 1
    stage.only(NAME)
    assert stage.propose("cat .env\necho 'open").decision == "ask"


def test_in_the_client(client, stage, judge):
    run = client.run(
        tool("Read", file_path=str(stage.root / ".env")),
        tool("Bash", command="cat .env"),
        tool("Grep", pattern="MAIL", glob=".env", output_mode="content"),
        tool("Grep", pattern="MAIL", output_mode="content"),
        tool("Bash", command="cut -d= -f1 web/.env.local"),
        "Done.",
    )
    *refused, search, names = run.tool_results()
    assert all(result["is_error"] and "MAIL_PASSWORD" in result["text"] for result in refused)
    assert ".env.example" in search["text"] and "WEB_TOKEN" in names["text"]
    assert VALUE not in json.dumps(run.requests)
