"""How time and memory grow with ten times the input, and the cost in a large repository."""

from __future__ import annotations

import itertools
import json
import uuid
from pathlib import Path

from benchmarks.everyday import HARMLESS
from benchmarks.projects import project, source_file
from benchmarks.timing import (
    Benchmark,
    Step,
    TimedProcess,
    around_call,
    before_bash,
    hooks,
    measure,
    python_start,
)
from common.stage import Stage
from generators.markdown import table

_ROUNDS = 7
_RECORD_ROUNDS = 21
_MAX_GROWTH = 10
_CALLS_PER_PROMPT = 30


def run(scratch: Path) -> tuple[str, bool]:
    """The tables, and whether every target was met."""
    large = project(scratch, 50_000)
    pairs = [
        [_long_command(scratch, kilobytes) for kilobytes in (10, 100)],
        [_changed_files(scratch, files) for files in (50, 500)],
        [_bash_call(project(scratch, 5_000), "5,000"), _bash_call(large, "50,000")],
        [_transcript(scratch, megabytes) for megabytes in (20, 200)],
    ]
    rows = []
    all_met = True
    for small, big in pairs:
        measure([small, big], _ROUNDS)
        small_peak = small.peak_megabytes()
        big_peak = big.peak_megabytes()
        factor = big.milliseconds / small.milliseconds
        growth = f"{factor:.1f}"
        if max(factor, big_peak / small_peak) > _MAX_GROWTH:
            growth += ", MISSED"
            all_met = False
        rows.append([small.name, f"{small.milliseconds:.0f}", "", f"{small_peak:.0f}"])
        rows.append([big.name, f"{big.milliseconds:.0f}", growth, f"{big_peak:.0f}"])
    growth_table = table(("Case", "ms", "Times as long", "Peak MB"), rows)
    record_table, record_met = _record_of_changes(large)
    return f"{growth_table}\n\n{record_table}", all_met and record_met


def _long_command(scratch: Path, kilobytes: int) -> Benchmark:
    stage = project(scratch)
    lines = kilobytes * 1000 // (len(HARMLESS) + 1)
    command = "\n".join([HARMLESS] * lines)
    return Benchmark(f"Judging a {kilobytes} KB script", lambda: before_bash(stage, command))


def _changed_files(scratch: Path, files: int) -> Benchmark:
    stage = project(scratch, 500)
    versions = itertools.count()

    def edit() -> None:
        version = next(versions)
        for number in range(files):
            stage.write(source_file(number), f"value = {number}, {version}\n")

    name = f"A Bash call that changes {files} files"
    return Benchmark(name, lambda: around_call(stage, "Bash", {"command": "make sources"}, edit))


def _bash_call(stage: Stage, files: str) -> Benchmark:
    name = f"A harmless Bash call among {files} files"
    return Benchmark(name, lambda: around_call(stage, "Bash", {"command": HARMLESS}))


def _transcript(scratch: Path, megabytes: int) -> Benchmark:
    stage = project(scratch)
    call = {"type": "tool_use", "id": "1", "name": "Bash", "input": {"command": HARMLESS}}
    result = {"type": "tool_result", "tool_use_id": "1", "content": "a line of output\n" * 150}
    exchange = "".join(
        json.dumps({"type": role, "message": {"role": role, "content": [block]}}) + "\n"
        for role, block in (("assistant", call), ("user", result))
    )
    with stage.transcript.open("w") as file:
        while file.tell() < megabytes * 1e6:
            message = {"role": "user", "content": f"Fix the fault at byte {file.tell()}."}
            prompt = {"type": "user", "promptSource": "typed", "message": message}
            file.write(json.dumps(prompt) + "\n" + exchange * _CALLS_PER_PROMPT)

    def compact() -> list[TimedProcess]:  # as a new session, so that no earlier reading helps
        return hooks(stage, "SessionStart", source="compact", session_id=str(uuid.uuid4()))

    return Benchmark(
        f"Notes from a {megabytes} MB transcript", compact, expected="Fix the fault at byte 0."
    )


def _record_of_changes(stage: Stage) -> tuple[str, bool]:
    """A table of what the record costs after a batch, and whether it keeps close to git's time."""
    status = TimedProcess(stage, ["git", "--no-optional-locks", "status", "--porcelain"])
    git = Benchmark("A bare `git status`", lambda: [status], expected=None)
    unit = python_start(stage)
    bash = Benchmark(
        "PostToolBatch after a Bash call", lambda: _after_batch(stage, "Bash", command=HARMLESS)
    )
    file = str(stage.root / source_file(1))
    read = Benchmark(
        "PostToolBatch after a Read", lambda: _after_batch(stage, "Read", file_path=file)
    )
    measure([git, unit, bash, read], _RECORD_ROUNDS)

    limit = 2 * git.milliseconds + unit.milliseconds
    runs_after_bash = _count_git_status_runs(stage, bash)
    runs_after_read = _count_git_status_runs(stage, read)
    met = bash.milliseconds <= limit and runs_after_bash <= 1 and runs_after_read == 0
    target = f"{limit:.0f}" if met else f"{limit:.0f}, MISSED"
    rows = [
        [git.name, f"{git.milliseconds:.0f}", "", ""],
        [bash.name, f"{bash.milliseconds:.0f}", target, str(runs_after_bash)],
        [read.name, f"{read.milliseconds:.0f}", "", str(runs_after_read)],
    ]
    return table(("Among 50,000 files", "ms", "Target, ms", "Runs of `git status`"), rows), met


def _after_batch(stage: Stage, tool: str, **tool_input: str) -> list[Step]:
    """The steps of a tool call, of which only the last hook, PostToolBatch, is timed."""
    *earlier, last = around_call(stage, tool, tool_input)
    untimed = [step.run if isinstance(step, TimedProcess) else step for step in earlier]
    return [*untimed, last]


def _count_git_status_runs(stage: Stage, benchmark: Benchmark) -> int:
    trace = stage.folder / "git-trace"
    trace.write_text("")
    stage.env["GIT_TRACE"] = str(trace)
    benchmark.run_once()
    del stage.env["GIT_TRACE"]
    return trace.read_text().count("built-in: git status")
