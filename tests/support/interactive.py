"""The real client on a pseudo-terminal, for what only an interactive session does."""

import fcntl
import json
import os
import pty
import re
import select
import signal
import struct
import subprocess
import termios
import time

from tests.support import harness

_ESCAPES_AND_SPACES = re.compile(r"\x1b(?:\[[0-9;?<>=]*[ -/]*[@-~]|\][^\a\x1b]*(?:\a|\x1b\\))|\s")
_ROWS = 50
_COLUMNS = 250


class Interactive:
    """Within `with`, a session of `client` (a tests.support.client.Client) that awaits a prompt."""

    def __init__(self, client, *turns, env=None):
        self.client = client
        self.mock = harness.MockApi(turns)
        self._env = env or {}
        self._output = b""

    def __enter__(self):
        stage = self.client.stage
        first_run_answers = {
            "hasCompletedOnboarding": True,
            "customApiKeyResponses": {"approved": [harness.API_KEY[-20:]], "rejected": []},
            "projects": {str(stage.root): {"hasTrustDialogAccepted": True}},
        }
        (stage.config_dir / ".claude.json").write_text(json.dumps(first_run_answers))
        extra = {**self.client.env, "TERM": "xterm-256color", **self._env}
        self.mock.__enter__()
        self._terminal, client_end = pty.openpty()
        fcntl.ioctl(client_end, termios.TIOCSWINSZ, struct.pack("4H", _ROWS, _COLUMNS, 0, 0))
        self._process = subprocess.Popen(
            [self.client.binary, "--permission-mode", "default"],
            cwd=stage.root,
            env=harness.client_env(stage.home, self.mock.url, extra),
            stdin=client_end,
            stdout=client_end,
            stderr=client_end,
            start_new_session=True,
        )
        os.close(client_end)
        try:
            self.see("for shortcuts")
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *exception):
        os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()
        os.close(self._terminal)
        self.mock.__exit__()

    @property
    def raw(self):
        """All that the client has written to the terminal."""
        return self._output.decode(errors="replace")

    def press(self, keys):
        os.write(self._terminal, keys.encode())

    def submit(self, prompt):
        """Type a prompt, and press Enter."""
        self.press(prompt)
        self.see(prompt)
        self.press("\r")

    def see(self, text):
        """Wait until the client has drawn this text. It moves the cursor in place of spaces."""
        self.until(
            lambda: _ESCAPES_AND_SPACES.sub("", text) in _ESCAPES_AND_SPACES.sub("", self.raw)
        )

    def until(self, holds, seconds=90):
        """Read the terminal until `holds()` is true, or fail with the end of its text."""
        deadline = time.monotonic() + seconds
        while not holds():
            assert time.monotonic() < deadline, _ESCAPES_AND_SPACES.sub(" ", self.raw)[-3000:]
            if select.select([self._terminal], [], [], 0.1)[0]:
                self._output += os.read(self._terminal, 65536)
