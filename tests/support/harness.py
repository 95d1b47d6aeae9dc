"""The real Claude Code client against a scripted model on loopback. Linux only.

A turn is a string (assistant text), `tool(...)`, a list of those (parallel calls), `ApiError`,
`Turn` (to fake token usage) or a callable that takes the request body and returns one of them.
THE CLIENT REALLY EXECUTES SCRIPTED TOOL CALLS: script only those that stay in the scratch folder.
"""

from __future__ import annotations

import json
import os
import signal
import subprocess
import tempfile
import threading
import time
import uuid
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

API_KEY = "dummy-key-for-the-local-mock"
COMPACT_MARKER = "create a detailed summary of the conversation"  # wording of client 2.1.358


def loopback_only() -> bool:
    """Whether this process's network namespace has no device but loopback."""
    devices = Path("/proc/self/net/dev")
    if not devices.exists():
        return False
    lines = devices.read_text().splitlines()[2:]  # after the table's head
    return [line.split(":")[0].strip() for line in lines] == ["lo"]


def tool(tool_name: str, /, **tool_input) -> dict:
    """One scripted tool call."""
    return {"type": "tool_use", "name": tool_name, "input": tool_input}


@dataclass
class Turn:
    """A turn with faked usage; a large `input_tokens` provokes auto-compaction."""

    content: object
    input_tokens: int = 100


@dataclass
class ApiError:
    """Answer with an HTTP error (provokes StopFailure)."""

    status: int = 400
    kind: str = "invalid_request_error"
    message: str = "scripted failure"


def text_of(content) -> str:
    """Flatten messages or content blocks to the text the model would read."""
    if isinstance(content, str):
        return content
    if isinstance(content, list):
        return "\n".join(filter(None, map(text_of, content)))
    if isinstance(content, dict):
        return content.get("text") or text_of(content.get("content"))
    return ""


class MockApi:
    """Messages API mock. Each request is recorded as {"lane", "time", "body"}.

    Lanes: "main" replays `turns`; `lanes={marker: turns}` scripts a subagent whose prompt
    contains the marker; "compact" gets `summary`; "side" (no tools offered) gets `side`.
    """

    def __init__(self, turns=(), lanes=None, summary="<summary>MOCK SUMMARY</summary>", side="ok"):
        self.scripts = {"main": list(turns)}
        for marker, script in (lanes or {}).items():
            self.scripts[marker] = list(script)
        self.summary = summary
        self.side = side
        self.requests: list[dict] = []
        self._lock = threading.Lock()
        mock = self

        class Handler(BaseHTTPRequestHandler):
            def log_message(self, *args):
                pass

            def do_POST(self):
                body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                status, content_type, text = mock._respond(self.path.split("?")[0], body)
                data = text.encode()
                self.send_response(status)
                self.send_header("Content-Type", content_type)
                self.send_header("Content-Length", str(len(data)))
                self.end_headers()
                self.wfile.write(data)

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *exc):
        self._server.shutdown()
        self._server.server_close()

    def _lane(self, body) -> str:
        prompts = [message for message in body["messages"] if message["role"] == "user"]
        if COMPACT_MARKER in text_of(prompts[-1]):
            return "compact"
        if not body.get("tools"):
            return "side"
        for marker in self.scripts:
            if marker != "main" and marker in text_of(prompts[0]):
                return marker
        return "main"

    def _next_turn(self, lane):
        if lane not in self.scripts:
            return self.summary if lane == "compact" else self.side
        if not self.scripts[lane]:
            return "Script finished."
        return self.scripts[lane].pop(0)

    def _respond(self, path, body):
        """The HTTP status, the content type and the text that answer a request."""
        if not path.endswith("/messages"):  # count_tokens and the like
            return 200, "application/json", '{"input_tokens": 100}'
        lane = self._lane(body)
        with self._lock:
            self.requests.append({"lane": lane, "time": time.time(), "body": body})
            turn = self._next_turn(lane)
        if callable(turn):
            turn = turn(body)
        if isinstance(turn, ApiError):
            error = {"type": "error", "error": {"type": turn.kind, "message": turn.message}}
            return turn.status, "application/json", json.dumps(error)
        if not isinstance(turn, Turn):
            turn = Turn(turn)
        message = _message(turn, body["model"])
        if not body.get("stream"):
            return 200, "application/json", json.dumps(message)
        events = [f"event: {e['type']}\ndata: {json.dumps(e)}\n\n" for e in _stream_events(message)]
        return 200, "text/event-stream", "".join(events)


def _message(turn, model) -> dict:
    """A scripted turn as the Messages API would return it."""
    parts = turn.content if isinstance(turn.content, list) else [turn.content]
    blocks = [_content_block(part) for part in parts]
    calls_a_tool = any(block["type"] == "tool_use" for block in blocks)
    return {
        "id": "msg_" + uuid.uuid4().hex[:24],
        "type": "message",
        "role": "assistant",
        "model": model,
        "content": blocks,
        "stop_reason": "tool_use" if calls_a_tool else "end_turn",
        "stop_sequence": None,
        "usage": {"input_tokens": turn.input_tokens, "output_tokens": 10},
    }


def _content_block(part) -> dict:
    if isinstance(part, str):
        return {"type": "text", "text": part}
    return {**part, "id": "toolu_" + uuid.uuid4().hex[:24]}


def _stream_events(message):
    """The server-sent events that stream a message."""
    yield {"type": "message_start", "message": {**message, "content": [], "stop_reason": None}}
    for index, block in enumerate(message["content"]):
        if block["type"] == "text":
            start = {**block, "text": ""}
            delta = {"type": "text_delta", "text": block["text"]}
        else:
            start = {**block, "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
        yield {"type": "content_block_start", "index": index, "content_block": start}
        yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    yield {
        "type": "message_delta",
        "usage": {"output_tokens": 10},
        "delta": {"stop_reason": message["stop_reason"], "stop_sequence": None},
    }
    yield {"type": "message_stop"}


def client_env(home, base_url="http://127.0.0.1:1", extra=None) -> dict:
    """The client's whole environment. Nothing is inherited from the caller."""
    if not loopback_only():
        raise RuntimeError(
            "not in a loopback-only network namespace: run the tests through scripts/test"
        )
    home = Path(home).resolve()
    for name in (".claude", "tmp"):
        (home / name).mkdir(parents=True, exist_ok=True)
    return {
        "PATH": "/usr/bin:/bin",
        "SHELL": "/bin/bash",
        "LANG": "C.UTF-8",
        "HOME": str(home),
        "TMPDIR": str(home / "tmp"),
        "CLAUDE_CODE_TMPDIR": str(home / "tmp"),
        "CLAUDE_CONFIG_DIR": str(home / ".claude"),
        "ANTHROPIC_API_KEY": API_KEY,
        "ANTHROPIC_BASE_URL": base_url,
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "DISABLE_AUTOUPDATER": "1",
        **(extra or {}),
    }


def run_cli(binary, *args, home, cwd, env=None, stdin="", timeout=60):
    """Run a subcommand that needs no model, e.g. run_cli(b, "plugin", "install", ...)."""
    return subprocess.run(
        [str(binary), *map(str, args)],
        cwd=cwd,
        env=client_env(home, extra=env),
        input=stdin,
        capture_output=True,
        text=True,
        timeout=timeout,
    )


@dataclass
class SessionResult:
    """What the model and the user saw in one session."""

    requests: list[dict]  # every model request: {"lane", "time", "body"}
    events: list[dict]  # the client's stream-json output, hook events included
    stderr: str
    returncode: int
    seconds: float
    timed_out: bool

    def bodies(self, lane="main") -> list[dict]:
        return [r["body"] for r in self.requests if r["lane"] == lane]

    def model_saw(self, needle: str, lane="main") -> bool:
        """Did this text reach the model (system prompt or messages) in that lane?"""
        return any(needle in text_of([b.get("system"), b["messages"]]) for b in self.bodies(lane))

    def tool_results(self, lane="main") -> list[dict]:
        """Tool results in the order the model got them: {"text", "is_error"}."""
        results = {}
        for body in self.bodies(lane):
            for block in _content_blocks(body):
                if block["type"] == "tool_result":
                    result = {"text": text_of(block), "is_error": bool(block.get("is_error"))}
                    results.setdefault(block["tool_use_id"], result)
        return list(results.values())

    @property
    def hook_responses(self) -> list[dict]:
        return [e for e in self.events if e.get("subtype") == "hook_response"]

    @property
    def result(self) -> dict:
        """The client's last `result` event; empty if there was none."""
        return next((e for e in reversed(self.events) if e.get("type") == "result"), {})


def _content_blocks(body):
    for message in body["messages"]:
        if isinstance(message["content"], list):
            yield from message["content"]


def run_session(
    binary,
    project,
    turns=(),
    *,
    home,
    prompts=("go",),
    settings=None,
    plugin_dirs=(),
    args=(),
    env=None,
    timeout=60,
    **mock_options,
) -> SessionResult:
    """Run one headless session and return what the model and the user would have seen.

    Each prompt (slash commands such as "/compact" work) is sent once the previous one has
    finished; a callable in `prompts` is called at that point instead. Reuse `home` to keep
    installed plugins or to pass `--resume`. `mock_options` go to MockApi.
    """
    Path(project).mkdir(parents=True, exist_ok=True)
    with MockApi(turns, **mock_options) as mock, tempfile.TemporaryFile("w+") as errors:
        started = time.monotonic()
        client = subprocess.Popen(
            _headless_command(binary, settings, plugin_dirs, args),
            cwd=project,
            env=client_env(home, mock.url, env),
            text=True,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=errors,
            start_new_session=True,
        )
        events, timed_out = _converse(client, list(prompts), timeout)
        errors.seek(0)
        return SessionResult(
            requests=mock.requests,
            events=events,
            stderr=errors.read(),
            returncode=client.returncode,
            seconds=time.monotonic() - started,
            timed_out=timed_out,
        )


def _headless_command(binary, settings, plugin_dirs, args) -> list[str]:
    argv = [str(binary), "-p", "--verbose", "--include-hook-events"]
    argv += ["--input-format", "stream-json", "--output-format", "stream-json"]
    if "--permission-mode" not in args:  # auto mode would ask the mock to classify commands
        argv += ["--permission-mode", "default"]
    if settings is not None:
        argv += ["--settings", json.dumps(settings)]
    for directory in plugin_dirs:
        argv += ["--plugin-dir", str(directory)]
    return [*argv, *map(str, args)]


def _converse(client, pending_prompts, timeout) -> tuple[list[dict], bool]:
    """Send the prompts in turn. Returns the client's events, and whether it had to be killed."""
    events = []
    killed = threading.Event()

    def kill_if_running():
        if client.poll() is None:
            killed.set()
            os.killpg(client.pid, signal.SIGKILL)

    watchdog = threading.Timer(timeout, kill_if_running)
    watchdog.start()
    try:
        _send_next_prompt(client, pending_prompts)
        for line in client.stdout:
            try:
                event = json.loads(line)
            except ValueError:
                event = {"type": "raw", "text": line}
            events.append(event)
            if event.get("type") == "result":
                _send_next_prompt(client, pending_prompts)
        client.wait()
    finally:
        watchdog.cancel()
        kill_if_running()
        client.stdout.close()
    return events, killed.is_set()


def _send_next_prompt(client, pending):
    """Call the callables that come next, then send a prompt or, after the last, close stdin."""
    while pending and callable(pending[0]):
        action = pending.pop(0)
        action()
    try:
        if pending:
            message = {"role": "user", "content": pending.pop(0)}
            print(json.dumps({"type": "user", "message": message}), file=client.stdin, flush=True)
        else:
            client.stdin.close()
    except BrokenPipeError:  # the client has already gone; stderr says why
        pass
