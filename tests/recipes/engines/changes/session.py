"""A session whose events reach the record within the test's process, which is much quicker."""

import io
import json
import os
import subprocess
import uuid

from common import events
from common.config import Config
from common.context import Context
from common.recipe import Recipe
from hookbook import cli
from hookbook.console import Console
from recipes import block_dangerous_commands, checkpoints
from recipes.engines.changes import queries, tracking
from recipes.engines.guard.stored_files import StoredFiles


class Session:
    def __init__(self, stage):
        self.stage = stage
        self.id = str(uuid.uuid4())
        self.cwd = stage.root
        self.recipe = Recipe("any-user-of-the-record", "")
        self.said = []
        self.told_model = ""

    def context(self, name="Stop", **fields):
        payload = {"hook_event_name": name, "session_id": self.id, "cwd": str(self.cwd), **fields}
        return Context(self.recipe, events.from_payload(payload), self.config)

    @property
    def config(self):
        return Config(str(self.cwd), str(self.stage.root))

    def send(self, name, **fields):
        context = self.context(name, **fields)
        answer = tracking.keep_record(context.event, context)
        if name in ("PostToolBatch", "UserPromptSubmit") and self.config.enabled(
            "checkpoints", True
        ):
            answer = checkpoints.tell_of_losses(context.event, context) + answer
        if answer:
            self.said.append(answer.parts["message"])
            self.told_model = answer.parts.get("context", "")
        return context

    def prompt(self, text="Go on."):
        self.send("UserPromptSubmit", prompt=text, prompt_id=str(uuid.uuid4()))

    def begin(self, tool, agent_id="", **tool_input):
        call = {"tool_name": tool, "tool_input": tool_input, "tool_use_id": uuid.uuid4().hex}
        self.send("PreToolUse", agent_id=agent_id, **call)
        return call

    def end(self, *calls, agent_id=""):
        """The batch's changes, by path."""
        self.batch = self.send("PostToolBatch", tool_calls=list(calls), agent_id=agent_id)
        return by_path(queries.in_batch(self.batch))

    def shell(self, command):
        subprocess.run(command, shell=True, cwd=self.cwd, env=self.stage.env, check=True)

    def runs(self, command, agent_id=""):
        call = self.begin("Bash", agent_id, command=command)
        self.shell(command)
        return self.end(call, agent_id=agent_id)

    def writes(self, path, content, agent_id=""):
        call = self.begin("Write", agent_id, file_path=str(self.cwd / path), content=content)
        self.stage.write(self.cwd / path, content)
        return self.end(call, agent_id=agent_id)

    @property
    def token(self):
        return queries.token(self.send("Stop"))

    def since_start(self):
        return by_path(queries.since_start(self.context()))

    def owns(self, path):
        return StoredFiles(self.config, self.id).agent_owns(str(self.cwd / path))

    def is_stopped(self, command="", tool="Bash", **tool_input):
        """Whether the guard objects to a call, which is not run."""
        fields = {"tool_name": tool, "tool_input": {"command": command, **tool_input}}
        payload = self.context("PreToolUse", tool_use_id=uuid.uuid4().hex, **fields)
        context = Context(block_dangerous_commands.recipe, payload.event, self.config)
        judge = block_dangerous_commands.judge if command else block_dangerous_commands.judge_write
        return judge(context.event, context) is not None

    def visit_checkpoints(self):
        """Force each checkpoint's files back in turn."""
        for point in json.loads(self.cli("checkpoints", "--all", "--json")[1]):
            yield self.cli("undo", "--yes", "--force", "--only", point["id"])

    def cli(self, *words):
        """The exit status, and all that was printed."""
        out = io.StringIO()
        status, problem = cli.run(list(words), Console(out, str(self.cwd)))
        return status, out.getvalue() + problem

    def undo(self, *words):
        status, text = self.cli("undo", "--yes", *words)
        assert status == 0, text
        return text


def by_path(changes):
    return {change.path: change for change in changes}


def tree(folder, skip=".git"):
    """Every file and link under a folder, with its mode and bytes."""
    found = {}
    for parent, folders, files in os.walk(folder):
        folders[:] = [name for name in folders if name != skip]
        for path in (os.path.join(parent, name) for name in files + folders if name != skip):
            if os.path.islink(path):
                found[os.path.relpath(path, folder)] = os.readlink(path)
            elif os.path.isfile(path):
                with open(path, "rb") as file:
                    found[os.path.relpath(path, folder)] = oct(os.stat(path).st_mode), file.read()
    return found
