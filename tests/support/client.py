"""The real client, with Hookbook installed as a plugin, on a sandbox."""

import json
import shutil

from tests.support import harness
from tests.support.sandbox import ROOT

TOOLS = "Bash,Edit,Write,Read,Grep,Glob,Monitor,Agent,Skill"


def install_plugin(binary, home, source=ROOT):
    """Add the marketplace and install the plugin, as a user does."""
    for words in (("marketplace", "add", source), ("install", "hookbook@hookbook")):
        done = harness.run_cli(binary, "plugin", *words, home=home, cwd=home)
        assert done.returncode == 0, done.stdout + done.stderr


class Client:
    """Runs sessions of the real client in a stage's project and home.

    `installed` is a config folder with the plugin in it, which this client gets a copy of.
    """

    def __init__(self, binary, stage, installed=None):
        self.binary = binary
        self.stage = stage
        if installed:
            shutil.copy(installed / "settings.json", stage.config_dir)
            (stage.config_dir / "plugins").mkdir()
            for file in (installed / "plugins").glob("*.json"):
                shutil.copy(file, stage.config_dir / "plugins")

    @property
    def env(self):
        """What the client gets from the stage's environment."""
        return {name: self.stage.env[name] for name in ("PATH", "HOOKBOOK_PYTHON")}

    def run(self, *turns, allow=TOOLS, args=(), env=None, timeout=180, **options):
        """One headless session; see `harness.run_session`. `allow=""` pre-approves no tool."""
        if allow:
            args = [*args, "--allowedTools", allow]
        run = harness.run_session(
            self.binary,
            self.stage.cwd,
            turns,
            home=self.stage.home,
            args=args,
            env={**self.env, **(env or {})},
            timeout=timeout,
            **options,
        )
        assert not run.timed_out, run.stderr
        return run


def told_user(run):
    """Every systemMessage of the session's hooks, as one text."""
    outputs = [response.get("stdout", "") for response in run.hook_responses]
    replies = [json.loads(output) for output in outputs if output.startswith("{")]
    return "\n".join(reply["systemMessage"] for reply in replies if reply.get("systemMessage"))
