"""How time and memory grow with ten times the input, and the cost in a large repository."""

from __future__ import annotations

import itertools
import json
import uuid
from pathlib import Path

from benchmarks import record
from benchmarks.everyday import HARMLESS
from benchmarks.projects import project, source_file
from benchmarks.timing import (
    Benchmark,
    TimedProcess,
    around_call,
    before_bash,
    hooks,
    measure,
)
from common.stage import Stage
from generators.markdown import table

_ROUNDS = 7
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
    record_table, record_met = record.run(scratch, large, 50_000)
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
