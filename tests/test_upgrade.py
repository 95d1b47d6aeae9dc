"""What people stored with the last release must open whole in this checkout.

The data is made by that release's own code, taken from git. The commands in the events are only
labels, and none is run.
"""

import json
import re
import shutil
import subprocess
import time
import uuid
from pathlib import Path

import pytest

from common import installation
from tests.support import own_recipes
from tests.support.command_line import apply_fix, doctor_findings, files_in, ok, refused
from tests.support.missing import unavailable
from tests.support.sandbox import ROOT, Sandbox

pytestmark = pytest.mark.once

RELEASED_COMMIT = "1765e9e"
COPIED = "protect-secrets"
OWN = "keep-migrations"
WORKTREES = "worktree-placement"
PROMPT = "Keep the café API"
EDIT = "from common import journal  # our own edit; that module has since moved\n"
UNCOMMITTED_WORK = {
    "src/a.txt": b"edited\r\n",
    "notes/é x.txt": b"untracked\n",
    ".env": b"A=made-up\n",
    "logo.bin": b"\0\xff\1",
    "run.sh": b"true\n",
}


class Project(Sandbox):
    """A project with a plugin that can be exchanged, and with a copy beside it."""

    def __init__(self, folder, plugin):
        super().__init__(folder)
        self.copy = self.root / installation.COPY_DIR
        self.use_plugin(plugin)

    def use_plugin(self, root):
        self.plugin = root
        self.launcher = str(root / "scripts" / "run-hook")
        self.env["CLAUDE_PLUGIN_ROOT"] = str(root)

    def cli(self, *words, program=None):
        return super().cli(*words, program=program or self.plugin / "scripts" / "hookbook")

    def fire(self, event, **fields):
        """Run each hook that the client would for an event, and return all that they print."""
        payload = json.dumps(self.payload(event, **fields))
        subject = fields.get("tool_name") or fields.get("source") or ""
        output = ""
        for command in self._hook_commands(event, subject):
            done = subprocess.run(
                ["sh", "-c", command],
                input=payload,
                cwd=self.root,
                env=self.env,
                capture_output=True,
                encoding="utf-8",
            )
            output += ok(done)
        return output

    def _hook_commands(self, event, subject):
        for file in (
            self.root / ".claude" / "settings.json",  # first, or the plugin would wait for it
            self.config_dir / "settings.json",
            self.plugin / "hooks.json",
        ):
            for group in json.loads(file.read_bytes()).get("hooks", {}).get(event, []):
                if re.fullmatch(group.get("matcher", ".*"), subject):
                    yield from (handler["command"] for handler in group["hooks"])

    def judge(self, command):
        """The hooks' answers to a command, in a session that has no pause."""
        call = {"tool_name": "Bash", "tool_input": {"command": command}}
        return self.fire("PreToolUse", session_id=str(uuid.uuid4()), **call)

    def batch(self, label, write=(), delete=()):
        """A batch of one Bash call, during which files change."""
        call = {"tool_name": "Bash", "tool_input": {"command": label}}
        call["tool_use_id"] = uuid.uuid4().hex
        answers = self.fire("PreToolUse", **call)
        for path in delete:
            (self.root / path).unlink()
        for path, content in dict(write).items():
            self.write(path, content)
        self.fire("PostToolBatch", tool_calls=[{**call, "tool_response": ""}])
        return answers

    def work_tree(self):
        """The bytes and mode of each of the project's own files."""
        return {
            path: (content, (self.root / path).stat().st_mode)
            for path, content in files_in(self.root).items()
            if not path.startswith((".git/", ".claude/"))
        }

    def recipe_file(self, name):
        return Path(installation.recipe_file(name, str(self.copy)))


class OldData:
    """Uses a project with the released version, and remembers what that version saw."""

    def __init__(self, project):
        self.project = project
        self._configure()
        self._copy_recipes()
        self._run_session()
        self.config = json.loads(ok(project.cli("config", "--json")))
        self.checkpoints = json.loads(ok(project.cli("checkpoints", "--json")))
        self.log = log_entries(project)

    def _configure(self):
        project = self.project
        project.configure("checkpoints", keep_days=21)
        project.configure("notify", channel="none")
        project.configure(OWN, "project", folder="db")
        rules = {"pnpm": {"match": "npm install", "message": "We use pnpm."}}
        project.configure("project-rules", "project", rules=rules)
        ok(project.cli("enable", "audit-log", WORKTREES))
        ok(project.cli("enable", "--project", "project-rules"))
        ok(project.cli("disable", "--local", "failure-hints"))

    def _copy_recipes(self):
        """One of Hookbook's with an edit, and the example from the released docs."""
        project = self.project
        ok(project.cli("copy", COPIED))
        ok(project.cli("new", OWN, "--event", "PreToolUse", "--tool", "Edit"))
        page = (project.plugin / "docs" / "writing-a-recipe.md").read_text()
        self.own_source = re.search(r"```python\n(.*?)```", page, re.DOTALL)[1]
        project.recipe_file(OWN).write_text(self.own_source)
        ok(project.cli("copy"))
        self.unedited_source = project.recipe_file(COPIED).read_text()
        project.recipe_file(COPIED).write_text(self.unedited_source + EDIT)

    def _run_session(self):
        """A prompt, two batches, a compaction, an undo of the second batch, and a pause."""
        project = self.project
        committed = {".gitignore": ".env\n", "src/a.txt": "a\n", "src/b.txt": "b\n"}
        project.commit({**committed, "db/001.sql": "--\n", ".claude/notes.md": "Use tabs.\n"})
        for path, content in UNCOMMITTED_WORK.items():
            project.write(path, content)
        (project.root / "run.sh").chmod(0o750)
        message = {"role": "user", "content": PROMPT}
        entry = {"type": "user", "promptSource": "typed", "uuid": "u1", "message": message}
        project.transcript.write_text(json.dumps(entry) + "\n")
        self.files_at_prompt = project.work_tree()

        project.fire("SessionStart", source="startup")
        project.fire("UserPromptSubmit", prompt=PROMPT)
        time.sleep(0.2)  # so that the files above are clearly older than the agent's first call
        doomed = [*UNCOMMITTED_WORK, "src/b.txt"]
        project.batch("python3 first.py", write={"made.txt": "1\n"}, delete=doomed)
        project.batch("python3 second.py", write={"made.txt": "2\n"})
        self.files_before_undo = project.work_tree()
        project.fire("PostCompact", trigger="manual", compact_summary="The old summary")
        project.fire("Stop", stop_hook_active=False)

        self.undo_id = ok(project.cli("undo", "--yes")).split()[-1]
        assert project.read("made.txt") == "1\n"
        assert "We use pnpm" in project.judge("npm install")
        ok(project.cli("pause", "project-rules"))


def log_entries(project):
    lines = ok(project.cli("log", "--json", "-n", "0")).splitlines()
    return {(entry["time"], entry["event"]) for entry in map(json.loads, lines)}


@pytest.fixture(scope="module")
def old(tmp_path_factory):
    archive = subprocess.run(["git", "-C", ROOT, "archive", RELEASED_COMMIT], capture_output=True)
    if archive.returncode != 0:
        unavailable(f"needs a full clone, which has commit {RELEASED_COMMIT}")
    release = tmp_path_factory.mktemp("release")
    subprocess.run(["tar", "-xC", release], input=archive.stdout, check=True)
    data = OldData(Project(tmp_path_factory.mktemp("upgrade"), release))
    data.backup = tmp_path_factory.mktemp("backup") / "home"
    shutil.copytree(data.project.home, data.backup, symlinks=True)
    data.project.use_plugin(ROOT)
    shutil.rmtree(release)  # as an update of the plugin does
    return data


@pytest.fixture
def project(old):
    """The project as the release left it, with this checkout as its plugin.

    It is restored in place, because the state folder knows a project by its path.
    """
    shutil.rmtree(old.project.home)
    shutil.copytree(old.backup, old.project.home, symlinks=True)
    return old.project


@pytest.fixture
def resumed(project):
    """The project after a session start, which prunes the state folder."""
    project.fire("SessionStart", source="resume")
    return project


def assert_the_copy_works(project, old):
    edit = {"tool_name": "Edit", "tool_input": {"file_path": str(project.root / "db/001.sql")}}
    assert "may have run already" in project.fire("PreToolUse", session_id="another", **edit)
    assert project.recipe_file(OWN).read_text() == old.own_source
    project.write(".env", UNCOMMITTED_WORK[".env"])
    assert project.judge("cat .env").count("secrets.read") == 1


def test_config_keeps_each_value_that_a_file_set(project, old):
    def set_in_files(config):
        return {
            (recipe, key): entry
            for recipe, options in config["recipes"].items()
            for key, entry in options.items()
            if entry["source"] != "default"
        }

    config = json.loads(ok(project.cli("config", "--json")))
    assert config["problems"] == []
    assert len(set_in_files(old.config)) >= 6
    now = set_in_files(config)
    assert now.pop(("keep-migrations", "folder"))["value"] == "db"  # an own recipe's, once unlisted
    assert now == set_in_files(old.config)


def test_the_log_is_read(project, old):
    assert log_entries(project) >= old.log
    assert "We use pnpm" in ok(project.cli("log", "--stops"))
    assert "second.py" in ok(project.cli("log", "-n", "0"))
    assert "project.pnpm" in ok(project.cli("stats"))


def test_a_resumed_session_keeps_its_pause(resumed):
    assert "We use pnpm" not in resumed.batch("npm install")
    assert "We use pnpm" in resumed.judge("npm install")


def test_notes_and_summaries_are_read(resumed):
    notes = ok(resumed.cli("notes"))
    for text in (PROMPT, "Use tabs.", "made.txt"):
        assert text in notes
    assert "The old summary" in ok(resumed.cli("notes", "--summaries"))


def test_checkpoints_are_listed(resumed, old):
    listed = {one["id"]: one for one in json.loads(ok(resumed.cli("checkpoints", "--json")))}
    assert len(old.checkpoints) >= 4
    for checkpoint in old.checkpoints:
        for key in ("kind", "label", "undone"):
            assert listed[checkpoint["id"]][key] == checkpoint[key]


def test_an_old_undo_can_be_undone_and_an_old_prompt_restored_byte_for_byte(resumed, old):
    ok(resumed.cli("undo", "--yes", old.undo_id))
    assert resumed.work_tree() == old.files_before_undo
    [prompt] = [one for one in old.checkpoints if one["kind"] == "prompt"]
    ok(resumed.cli("undo", "--yes", prompt["id"]))
    assert resumed.work_tree() == old.files_at_prompt


def test_the_old_copy_works_beside_the_new_plugin(project, old):
    assert_the_copy_works(project, old)
    assert "denies it" in ok(project.cli("try", COPIED))
    assert "may have run already" in ok(project.cli("try", OWN))
    assert "says nothing" in ok(project.cli("try", OWN, "--event", "PreToolUse"))


@pytest.mark.parametrize("command", ["copy", "copy audit-log", "new greet --event Stop"])
def test_an_edit_that_needs_a_moved_module_stops_the_update(project, old, command):
    before = files_in(project.root / ".claude")
    message = refused(project.cli(*command.split()))
    assert "recipes/protect_secrets.py, line " in message
    assert "--force" in message
    assert files_in(project.root / ".claude") == before
    assert_the_copy_works(project, old)


def test_a_harmless_edit_is_kept_whether_or_not_the_update_can_go_ahead(project, old):
    edited = old.unedited_source + "# only a comment\n"
    project.recipe_file(COPIED).write_text(edited)
    assert "Traceback" not in project.cli("copy").stderr
    assert project.recipe_file(COPIED).read_text() == edited
    assert_the_copy_works(project, old)


def test_a_forced_copy_keeps_the_own_recipe(project, old):
    ok(project.cli("copy", "--force"))
    assert EDIT not in project.recipe_file(COPIED).read_text()
    assert_the_copy_works(project, old)
    ok(project.cli("try", OWN))


def test_an_unedited_copy_is_updated_to_what_a_fresh_one_would_be(project, old, stage):
    project.recipe_file(COPIED).write_text(old.unedited_source)
    ok(project.cli("copy"))
    assert_the_copy_works(project, old)
    stage.write(installation.recipe_file(OWN, installation.COPY_DIR), old.own_source)
    ok(stage.cli("copy", COPIED))
    assert files_in(project.copy) == files_in(stage.root / installation.COPY_DIR)


def test_an_own_recipe_that_imports_a_moved_module_is_named(project):
    own_recipes.write(project, "mine", Stop="from common import journal")
    assert "recipes/mine.py, line 10, needs common.journal" in refused(
        project.cli("copy", "--force")
    )


def test_the_edited_recipe_can_be_removed_from_the_old_copy(project):
    assert "Kept your edits" in ok(project.cli("copy", "--remove", COPIED))
    assert "may have run already" in ok(project.cli("try", OWN))
    ok(project.cli("copy", "--remove", "--force", OWN))
    assert json.loads(project.read(".claude/settings.json")) == {}


def test_the_doctor_tries_the_old_copy_and_points_at_the_edit(project):
    project.only(COPIED)
    before = files_in(project.root / ".claude")
    assert {COPIED, OWN} <= set(doctor_findings(project, "ok"))
    problem = doctor_findings(project, "problem")["copy"]
    assert "cannot be updated yet" in problem["text"]
    assert problem["fix"].endswith(f" {project.recipe_file(COPIED)}")
    assert files_in(project.root / ".claude") == before


def test_the_old_worktree_hook_works_until_setup_replaces_it_whole(project, stage):
    def make_worktree(name):
        return Path(project.fire("WorktreeCreate", name=name).strip())

    project.only(WORKTREES)
    ok(project.cli("copy", "--remove", "--force", COPIED, OWN))
    project.write(".claude/hookbook.json", "{}")
    old_worktree = make_worktree("old")
    assert (old_worktree / "README.md").exists()

    apply_fix(project, doctor_findings(project, "problem")[WORKTREES])
    assert (make_worktree("new") / "README.md").exists()
    project.fire("WorktreeRemove", worktree_path=str(old_worktree))
    assert not old_worktree.exists()
    ok(stage.cli("enable", WORKTREES))
    refreshed = files_in(project.state_dir / installation.WORKTREE_HOOK_DIR)
    assert refreshed == files_in(stage.state_dir / installation.WORKTREE_HOOK_DIR)
