import shutil
from functools import partial

import pytest

from recipes.engines.effects.deadline import Deadline
from recipes.engines.protect import protected_paths
from tests.support.harness import tool

NAME = "protect-paths"
STOPS = {
    "paths.hookbook": [
        "echo {} > ~/.claude/hookbook.json",
        "cd .claude && tee hookbook.local.json < /dev/null",
        "rm -rf ~/.claude/hookbook/sessions",
        "rm -rf .claude",
        "mv .claude /tmp/aside",
        "find . -name hookbook.json -delete",
        "sed -i s/a/b/ .claude/hooks/hookbook/recipes/x.py",
        "echo x > .claude/recipes/new.py",
        "cp a.py ~/.claude/recipes/",
        "git checkout main -- .claude/hookbook.json",
    ],
    "paths.settings": [
        "jq 'del(.hooks)' .claude/settings.json > /tmp/s && mv /tmp/s .claude/settings.json",
        "cp /tmp/settings.local.json .claude/",
        'sudo sh -c "cat /tmp/s >> $HOME/.claude/settings.json"',
        "echo {} > link",
        "python3 -c \"import json; json.dump({}, open('.claude/settings.json', 'w'))\"",
        "node -e \"require('fs').writeFileSync(process.env.HOME + '/.claude/settings.json', '')\"",
    ],
    "paths.command": [
        "hookbook disable protect-paths",
        "python3 /opt/plugin/scripts/hookbook undo --yes",
        "uvx hookbook purge",
        "hookbook init --yes",
        "hookbook init -y --project",
        "hookbook share",
        "hookbook copy --force",
        "hookbook undo --turn --yes",
        "hookbook worktrees --prune",
        "hookbook config --local unset protect-secrets.paths",
        "hookbook config set tests-must-pass.command '-n -h'",
        "hookbook config set tests-must-pass.command -- --help",
        'hookbook config "$(cat verb)" protect-paths.enabled false',
        "hookbook a-command-of-next-year",
        "python3 -I -X dev -B /opt/plugin/scripts/hookbook/__main__.py share",
        "python3 -mhookbook share",
        "claude -p \"/hookbook:config set tests-must-pass.command 'true --help x'\"",
        "python -m hookbook pause",
        "claude plugin uninstall hookbook@hookbook",
        "claude -p '/hookbook:disable protect-secrets'",
    ],
    "paths.listed": [
        "perl -pi -e s/1/2/ web/yarn.lock",
        "echo >> src/generated/api.ts",
        "rm -r src",
        "curl -o yarn.lock https://example.com/lock",
    ],
}
PASSES = [
    "cat .claude/settings.json; jq . ~/.claude/hookbook.json > /tmp/copy",
    "cp .claude/settings.json /tmp/; git add .claude; git diff .claude/settings.json",
    "sed -n 1p .claude/settings.json",
    "echo notes > .claude/notes.md; rm -rf .claude/worktrees/old; mkdir -p .claude/commands",
    "echo {} > /tmp/other/.claude/settings.json; echo {} > .vscode/settings.json",
    "hookbook list; hookbook undo --dry-run; hookbook disable --help",
    "hookbook; hookbook --version; hookbook init; hookbook enable; hookbook help notify",
    "hookbook config tests-must-pass --json; hookbook diff; hookbook allow --list",
    "python3 -m pytest tests/hookbook other; python3 hookbook/setup.py build",
    "git commit -m 'hookbook disable'; echo hookbook purge",
    "yarn install; git checkout main; find . -name '*.pyc' -delete; cp /tmp/a.txt .",
    "python3 -c \"print(open('.claude/settings.json').read())\"",
]


@pytest.fixture
def judge(stage, decide):
    paths = {"*.lock": "Run yarn instead.", "src/generated/**": ""}
    stage.configure(NAME, "project", paths=paths)
    stage.write("src/generated/api.ts", "\n")
    (stage.root / "link").symlink_to(".claude/settings.json")
    return partial(decide, NAME)


def test_shell_commands(judge):
    wanted = {command: rule for rule, commands in STOPS.items() for command in commands}
    wanted.update(dict.fromkeys(PASSES))
    assert [
        command for command in wanted if judge(command).parts.get("rule") != wanted[command]
    ] == []


def test_editing_tools(judge, stage):
    settings = str(stage.config_dir / "settings.json")
    assert judge({"file_path": settings}, "Edit").decision == "ask"
    assert judge({"path": settings}, "mcp__files__write_file").decision == "ask"
    assert not judge({"path": settings}, "mcp__files__read_file")
    assert "Run yarn instead." in judge({"file_path": "a/b.lock"}, "Write").reason
    assert judge({"notebook_path": "src/generated/a.ipynb"}, "NotebookEdit")
    assert judge(r"Set-Content .claude\settings.json '{}'", "PowerShell")
    for path in ("src/app.py", "/elsewhere/b.lock", "", "a\0b", None, 7):
        assert not judge({"file_path": path}, "Write")


def test_an_archive_counts_for_the_files_that_it_changes(judge, stage):
    stage.write("../packed/src/generated/api.ts", "other\n")
    stage.write("../packed/src/app.ts", "other\n")
    shutil.make_archive(str(stage.home / "a"), "tar", stage.home / "packed")
    assert "src/generated/api.ts" in judge("tar xf ../a.tar").reason
    assert not judge("tar xf ../a.tar --exclude generated")


def test_every_file_of_a_removed_folder_counts(judge, stage):
    deep = stage.write("data/deep/notes.txt", "\n").parent
    for number in range(2100):
        (deep.parent / str(number)).touch()
    assert not judge("rm -r data")
    (deep / "last.lock").touch()
    assert "data/deep/last.lock" in judge("rm -r data").reason


@pytest.mark.parametrize("glob", ["web/dist/keep.txt", "./web/dist/*.txt", "/web/dist/[k]ee?.*"])
def test_output_counts_only_for_a_glob_that_leads_into_it(judge, stage, glob):
    stage.write("web/dist/keep.txt", "\n")
    stage.write("web/node_modules/a/yarn.lock", "\n")
    assert not judge("rm -r web")
    stage.configure(NAME, "project", paths={glob: ""})
    assert judge("rm -r web") and judge("rm -r web/dist") and not judge("rm -r web/node_modules")


def test_a_folder_that_is_not_searched_in_time_asks(judge, stage, monkeypatch):
    stage.write("data/a.txt", "\n")
    monkeypatch.setattr(protected_paths, "Deadline", lambda: Deadline(0))
    assert "could not be checked" in judge("rm -r data").reason


def test_unattended_denies(judge, stage):
    stage.configure("block-dangerous-commands", unattended=True)
    assert judge("hookbook purge").decision == "deny"


def test_in_the_client(client, stage, judge):
    off = '{"recipes": {"protect-paths": {"enabled": false}}}'
    run = client.run(
        tool("Write", file_path=str(stage.root / ".claude/hookbook.local.json"), content=off),
        tool("Bash", command="echo 1 > yarn.lock"),
        tool("Write", file_path=str(stage.root / "app.txt"), content="text\n"),
        "Done.",
    )
    config, lock, plain = run.tool_results()
    # For a file in .claude the client shows a reason of its own.
    assert config["is_error"] and "paths.hookbook" in str(run.hook_responses)
    assert "Run yarn instead." in lock["text"]
    assert not (stage.root / ".claude/hookbook.local.json").exists()
    assert not (stage.root / "yarn.lock").exists() and not plain["is_error"]
