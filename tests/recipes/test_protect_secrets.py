import json
import shlex
from functools import partial

import pytest

from tests.support import made_up, mcp_server
from tests.support.harness import text_of, tool

NAME = "protect-secrets"
VALUE = "correct-horse-battery"
TOKEN = made_up.github_token()

STOPS = {
    "secrets.read": [
        "cat .env",
        "cd web && head -3 ../.env | sort",
        "cat .en*",
        "sudo cat ~/.ssh/id_ed25519",
        "cat ~/.aws/*",
        "cat settings",
        "grep MAIL .env",
        "grep -v PORT web/.env.local",
        "grep -A1 PORT web/.env.local",
        "grep CACHE_URL web/.env.local",
        'grep "$1" .env',
        "command grep -rn MAIL_PASSWORD .",
        "command grep -ri 'mail.*word\\|nothing'",
        "rg -uu MAIL_PASSWORD",
        "command grep -rE '^(DB|MAIL)_[[:upper:]]+=' .",
        "command grep -r '\\<MAIL_\\(USER\\|PASSWORD\\)' .",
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
        "cat ~/.claude/hookbook.json",
        "git log -p .env.test",
        "cat .env.staging",
        "python3 -c \"import subprocess as sp; print(sp.check_output(['cat', '.env']))\"",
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
        'echo "${MAIL_PASSWORD:+set}${MAIL_PASSWORD:-unset}"',
        "echo $DB_PASS",
        "echo $DATABASE_URL | sed s/a/b/",
        "docker exec web env",
        "python3 -c 'import os; print(dict(os.environ))'",
        "node -e 'console.log(process.env)'",
    ],
    "secrets.credential": [
        "gh auth token",
        'echo "$(gcloud auth print-access-token)"',
        "kubectl get secret db -o jsonpath='{.data.password}' | base64 -d",
        "docker compose config | grep -A5 environment",
        "ssh web docker compose config",
        "python3 -c \"import os; print(os.popen('gh auth token').read())\"",
    ],
}
PASSES = [
    "sed -n 's/=.*$/=<set>/p' .env; awk -F= '{print $1, length($2)}' .env",
    "grep -E 'PORT|DB_HOST' web/.env.local; grep NO_SUCH_NAME .env",
    "echo $SHOP_TOKEN | cut -c1-6; echo $DATABASE_URL | sed -E 's#:[^:@]+@#:***@#'",
    r"printenv DATABASE_URL | sed 's/:\/\/.*@/:\/\/***@/'",
    "cat .env.test web/.env.plain; git diff .env.test",
    'GH_TOKEN="$(gh auth token)" make; gh auth token >/dev/null && echo ok',
    "aws ecr get-login-password | docker login --password-stdin registry.test",
    "gh auth token | head -c 8; gh auth token | wc -c; sops -d secrets.enc > /tmp/plain",
    "kubectl get secret db -o json | jq '.data | keys'",
    "python3 -c \"import os; print(os.popen('cat .env | wc -l').read())\"",
    "python3 -c \"import os; t = os.popen('gh auth token').read(); print('ok')\"",
    'echo "${PORT:-3000} ${TOKEN_TTL:-60} $PASS $PWD"',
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
    stage.commit({".env.test": "APP_NAME=Shop\nDB_PASSWORD=postgres\n"})
    stage.commit({".env.staging": f"# OLD_PASSWORD={VALUE}\n"})
    stage.write("web/.env.plain", "PORT=3000\nDEBUG=true\n")
    stage.configure("notify", ntfy_token=f"tk_{VALUE}")
    stage.write(".env", f"\ufeffMAIL_PASSWORD={VALUE}\r\nNOTE='a\r\nINSIDE=1'\r\n")
    stage.write(
        "web/.env.local",
        f"WEB_TOKEN=1\nPORT=3000\nDB_HOST=db\nCACHE_URL=redis://:{VALUE[::-1]}@db\n",
    )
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
    assert not judge({"file_path": value, "content": value}, "Write")
    assert not judge({"file_path": value}, "Read", "PostToolUse", tool_response={"file": value})
    assert not judge({"command": value, "path": value}, "Bash", "PostToolUse")
    assert not judge(
        {"path": value, "pattern": "z", "glob": value, "output_mode": "content"}, "Grep"
    )


def test_a_syntax_error_is_reported_once_and_to_the_agent(stage):
    assert stage.propose("cat .env\necho 'open").reason.count("Hookbook") == 1
    stage.only(NAME)
    assert stage.propose("cat .env\necho 'open").decision == "deny"


def test_an_mcp_tool_may_not_read_a_secret_file(judge):
    assert judge({"path": ".env"}, "mcp__files__read_file").decision == "deny"
    assert judge({"command": "gh auth token"}, "mcp__terminal__run").decision == "deny"
    assert not judge({"command": "cat .env | wc -l"}, "mcp__terminal__run")
    assert not judge({"path": "README.md"}, "mcp__files__read_file")


def test_a_file_is_staged_by_its_content_too(judge, stage):
    stage.commit({".mcp.json": "{}", "old.yml": f"token: {TOKEN}\n"})
    refused = {
        ".mcp.json": json.dumps({"env": {"API_KEY": "green-finch-sings"}}),
        "terraform.tfvars": 'db_password = "green-finch-sings"\n',
        "terraform.tfstate.backup": "{}",
        "serviceAccountKey.json": "{}",
        "deploy.sh": f"curl -u me:{TOKEN}\n",
    }
    passed = {
        "old.yml": f"token: {TOKEN}\nport: 1\n",
        "prod.tfvars": 'region = "eu-west-1"\n',
        "tests/test_auth.py": f"TOKEN = {TOKEN!r}\n",
        ".env.ci": "APP_NAME=Shop\n",
    }
    for name, text in {**refused, **passed}.items():
        stage.write(name, text)
    assert [name for name in (*refused, *passed) if judge(f"git add {name}")] == list(refused)


def test_a_commit_that_stages_is_judged_by_the_tracked_files(judge, stage):
    stage.commit({"deploy.sh": "curl\n"})
    stage.write("untracked.sh", f"curl -u me:{TOKEN}\n")
    staging = ["git commit -am a", "git commit -m a deploy.sh", "git add -u"]
    assert not any(map(judge, staging))
    stage.write("deploy.sh", f"curl -u me:{TOKEN}\n")
    assert all(map(judge, staging))
    assert not judge("git commit -m a; git commit -m a README.md; git commit -a --dry-run")


def test_a_files_name_stays_text(judge, stage):
    stage.write("it's \x1b[2J$(x)\n.env", f"MY_PASSWORD={VALUE}\n")
    advice = judge("grep -r MY_PASSWORD .").reason.split("\n")[2]
    assert shlex.split(advice.partition(" with ")[2])[0] == "--exclude=it's [2J$(x) .env,"


@pytest.fixture
def shown(judge):
    """What the model gets of a command's output."""

    def shown(text, command="make"):
        reply = judge(command, event="PostToolUse", tool_response={"stdout": text})
        return reply.parts.get("updated_output", {"stdout": text})["stdout"]

    return shown


def test_output_is_masked_by_value_and_by_shape(shown, stage):
    stage.write(".mcp.json", json.dumps({"args": ["--api-key", "green-finch-sings"]}))
    masked = "[masked MAIL_PASSWORD] [masked api-key] [masked GitHub token]"
    assert shown(f"{VALUE} green-finch-sings {TOKEN}") == masked
    code = 'password = "hunter22"  # postgres on 3000, AK' + "IAIOSFODNN7EXAMPLE"
    assert shown(code) == code


def test_values_also_come_from_named_files_and_from_a_diff(shown, stage):
    stage.write("../other/.env", "API_KEY=green-finch-sings\n")
    assert shown("green-finch-sings", ". ../other/.env; make") == "[masked API_KEY]"
    diff = "diff --git a/.env.qa b/.env.qa\n@@ -1 +0,0 @@\n-QA_TOKEN={}\n"
    assert shown(diff.format("red-kite-soars")) == diff.format("[masked QA_TOKEN]")


def test_masking_follows_the_options(judge, shown, stage):
    stage.write("config/mail.ini", "password = green-finch-sings\n")
    stage.write("web/.env.local", "WEB_TOKEN=red-kite-soars\n")
    stage.configure(NAME, paths=["*.ini"], allow=["web"])
    assert shown("green-finch-sings red-kite-soars") == "[masked password] red-kite-soars"
    assert not judge({"file_path": "web/a"}, "Read", "PostToolUse", tool_response={"file": TOKEN})
    stage.configure(NAME, mask=False)
    assert shown(TOKEN) == TOKEN


def test_a_mask_is_not_written_in_place_of_a_secret(judge, shown, stage):
    mask = "[masked GitHub token]"
    stage.write("config.yml", f"token: {TOKEN}\n")
    stage.write("guide.md", f"You see {mask}.\n")
    assert judge({"file_path": "config.yml", "content": mask}, "Write").decision == "deny"
    assert judge({"file_path": "new.py", "content": "[masked MAIL_PASSWORD]"}, "Write")
    assert not judge({"file_path": "new.md", "content": f"{mask} [masked array]"}, "Write")
    shown(TOKEN)
    writes = [
        ({"file_path": "new.yml", "content": mask}, "Write"),
        ({"file_path": "README.md", "old_string": "Shop", "new_string": mask}, "Edit"),
        ({"file_path": "README.md", "edits": [{"new_string": mask}]}, "MultiEdit"),
        ({"notebook_path": "a.ipynb", "new_source": mask}, "NotebookEdit"),
        ({"path": "new.yml", "content": mask}, "mcp__files__write_file"),
        (f"cat > new.yml <<EOF\ntoken: {mask}\nEOF", "Bash"),
        (r"sed -i 's/x/\[masked GitHub token\]/' README.md", "Bash"),
        (f"gh secret set TOKEN --body '{mask}'", "Bash"),
    ]
    assert {judge(*write).parts.get("rule") for write in writes} == {"secrets.mask"}
    assert not judge({"file_path": "guide.md", "content": f"# Guide\n{mask}"}, "Write")
    assert not judge(f"grep -cF '{mask}' README.md")


def test_a_failed_call_tells_which_key_to_rotate_once(judge, stage):
    stage.only(NAME)
    first, again = (stage.replay("PostToolUseFailure.Bash", error=VALUE) for _ in range(2))
    assert "Rotate: " in first.message and " in .env" in first.message
    assert VALUE not in first.stdout and again.silent


def test_a_prompt_that_attaches_a_secret_is_held_back(judge, stage):
    def is_held(prompt):
        return judge({}, "", "UserPromptSubmit", prompt=prompt).decision == "block"

    stage.write("my config.yml", f"token: {TOKEN}\n")
    assert all(
        map(is_held, ["why not @.env?", "(@.env#L1-2)", 'see @"my config.yml"', "@~/.npmrc"])
    )
    passed = [
        "@.env.test @README.md @web/",
        "me@.env",
        ".env",
        "@.env [send anyway]",
        "@\0 @~\ud800 @",
    ]
    assert not any(map(is_held, passed))


def test_python_starts_after_a_read_only_if_its_file_holds_a_secret(stage):
    def is_masked(name):
        call = {"tool_name": "Read", "tool_input": {"file_path": name}, "tool_use_id": name}
        stage.send("PreToolUse", **call)
        payload = stage.payload("PostToolUse", **call, tool_response={"file": TOKEN})
        return not stage.send_bytes("PostToolUse:on-demand", json.dumps(payload).encode()).silent

    stage.write("config.yml", f"token: {TOKEN}\n")
    stage.start()
    assert [is_masked(name) for name in ("config.yml", "README.md")] == [True, False]


def test_in_the_client_a_masked_file_can_be_edited_and_keeps_its_secret(client, stage, judge):
    file = str(stage.write("config.yml", f"token: {TOKEN}\nport: 1\nmail: {VALUE}\n"))
    line = "token: [masked GitHub token]"

    def write_back(body):
        assert line in text_of(body["messages"])
        return tool("Write", file_path=file, content=f"{line}\nport: 2\n")

    run = client.run(
        tool("Read", file_path=file),
        write_back,
        tool("Edit", file_path=file, old_string=f"{line}\nport: 1", new_string=f"{line}\nport: 2"),
        tool("Edit", file_path=file, old_string="port: 1", new_string=f"{line}\nport: 2"),
        tool("Edit", file_path=file, old_string="port: 1", new_string="port: 3"),
        tool("Bash", command="echo 'more: 4' >> config.yml"),
        tool("Grep", pattern="token", output_mode="content"),
        tool("Bash", command="cat config.yml"),
        tool("mcp__demo__echo", text=made_up.github_token(1)),
        "Done.",
        prompts=("why does @.env not load?", "go"),
        allow="Bash,Read,Edit,Write,Grep,mcp__demo__echo",
        args=mcp_server.config(),
    )
    results = run.tool_results()
    assert [result["is_error"] for result in results] == [False, True, True, True, False, True] + [
        False
    ] * 3
    assert all("[masked GitHub token]" in result["text"] for result in results[-3:])
    assert stage.read("config.yml") == f"token: {TOKEN}\nport: 3\nmail: {VALUE}\n"
    assert not run.model_saw(TOKEN) and not run.model_saw(VALUE)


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


@pytest.mark.parametrize(
    ("command", "tool_name", "is_stopped"),
    [
        ("find . -type f | xargs grep API_KEY", "Bash", True),
        ("find . -type f -exec cat {} +", "Bash", True),
        ("findstr /s /i api_key *", "PowerShell", True),
        ("cmd //c 'type .env'", "Bash", True),
        ("find . -type f | xargs grep TODO", "Bash", False),
        ("find . -name '*.py' | xargs grep API_KEY", "Bash", False),
        ("find . -type f ! -path './.*' | xargs grep API_KEY", "Bash", False),
        ("findstr /s /m API_KEY *", "PowerShell", False),
    ],
)
def test_files_that_a_listing_hands_over(stage, decide, command, tool_name, is_stopped):
    stage.write(".env", f"API_KEY={made_up.noise(24)}\n")
    assert bool(decide("protect-secrets", command, tool_name)) == is_stopped
