"""`python -m tests.support.round_trips CLIENT PEER ROUNDS`, for scripts/bench.

It prints as JSON how long each kind of tool call takes in the real client: with no hook, with
Hookbook, and with the peer's hook. Run it in a namespace that has only loopback.
"""

import json
import statistics
import sys
import tempfile
from pathlib import Path

from benchmarks.projects import project, source_file
from tests.support import harness
from tests.support.harness import tool
from tests.support.made_up import noise
from tests.support.sandbox import ROOT

CALLS = 15
KINDS = {
    "A Read": lambda root, n: tool("Read", file_path=str(root / source_file(n))),
    "A command that only reads": lambda root, n: tool("Bash", command=f"ls src/* | head -{n}"),
    "The same, with output to mask": lambda root, n: tool("Bash", command=f"git log -{n}"),
    "A command that writes": lambda root, n: tool("Bash", command=f"echo {n} > notes/{n}.txt"),
    "The same, to a Python file": lambda root, n: tool(
        "Bash", command=f"echo 'value = -{n}' > {source_file(n)}"
    ),
}


def session(client, scratch, **hooks):
    """The milliseconds between the model's requests in one session, for each kind of call."""
    stage = project(scratch)
    stage.write(".env", f"API_TOKEN={noise(20)}\n")
    notes = [f"notes/{number}.txt" for number in range(1, CALLS + 1)]
    for note in notes:
        stage.write(note, "old\n")
    stage.git("add", *notes)
    stage.git("commit", "--quiet", "--message", "Notes")
    turns = [make(stage.root, n) for make in KINDS.values() for n in range(1, CALLS + 1)]
    run = harness.run_session(
        client,
        stage.root,
        [*turns, tool("Bash", command="git checkout -- ."), "Done."],
        home=stage.home,
        args=["--allowedTools", "Bash,Read"],
        timeout=300,
        **hooks,
    )
    *timed, discard = run.tool_results()
    assert not any(result["is_error"] for result in timed), timed
    assert "plugin_dirs" not in hooks or discard["is_error"], "a broken hook is fast"
    times = [request["time"] for request in run.requests if request["lane"] == "main"]
    gaps = [1000 * (later - earlier) for earlier, later in zip(times, times[1:])]
    return {kind: gaps[index * CALLS :][:CALLS] for index, kind in enumerate(KINDS)}


def main(client, peer, rounds):
    peers_hook = {"matcher": "Bash|Read", "hooks": [{"type": "command", "command": f"{peer} hook"}]}
    peers_python = Path(peer).with_name("python").resolve()  # builds differ in speed
    setups = {
        "none": {},
        "hookbook": {"plugin_dirs": [ROOT], "env": {"HOOKBOOK_PYTHON": str(peers_python)}},
        "peer": {"settings": {"hooks": {"PreToolUse": [peers_hook]}}},
    }
    gaps = {name: {kind: [] for kind in KINDS} for name in setups}
    with tempfile.TemporaryDirectory(dir=Path.cwd()) as scratch:
        for _ in range(int(rounds)):
            for name, hooks in setups.items():
                for kind, measured in session(client, Path(scratch), **hooks).items():
                    gaps[name][kind] += measured
    medians = {
        name: {kind: statistics.median(times) for kind, times in kinds.items()}
        for name, kinds in gaps.items()
    }
    print(json.dumps(medians))


if __name__ == "__main__":
    main(*sys.argv[1:])
