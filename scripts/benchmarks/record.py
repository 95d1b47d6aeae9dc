"""What the record of changes costs: in a large repository, and late in a session."""

from __future__ import annotations

import itertools
from pathlib import Path

from benchmarks.projects import project, source_file
from benchmarks.timing import Benchmark, Step, TimedProcess, around_call, measure
from common.stage import Stage
from generators.markdown import table

_ROUNDS = 11
_MAX_STATUSES = 3
_MAX_MEGABYTES = 60
_MAX_SLOWDOWN = 1.25  # what noise can make of two equal costs
_SWITCHES = 20
_SWITCHED_FILES = 3_000


def run(scratch: Path, large: Stage, files: int) -> tuple[str, bool]:
    """The table, and whether every target was met. It changes all files of `large`."""
    rows = [*_among_many_files(scratch, large), _after_switches(scratch), _memory(large, files)]
    cells = [
        [name, f"{figure:.0f}", f"{limit:.0f}" if figure <= limit else f"{limit:.0f}, MISSED"]
        for name, figure, limit in rows
    ]
    all_met = all(figure <= limit for _, figure, limit in rows)
    return table(("The record of changes", "Measured", "Target"), cells), all_met


def _among_many_files(scratch: Path, large: Stage) -> list[tuple[str, float, float]]:
    """The same call in a small project stands for the cost of its Python starts."""
    status = TimedProcess(large, ["git", "--no-optional-locks", "status", "--porcelain"])
    git = Benchmark("A bare `git status`", lambda: [status], expected=None)
    writing = _edit(large)
    starts = _edit(project(scratch))
    reading = Benchmark("A reading call", lambda: around_call(large, "Bash", {"command": "ls src"}))
    measure([git, writing, starts], _ROUNDS)
    limit = _MAX_STATUSES * git.milliseconds + starts.milliseconds
    return [
        ("A writing call among 50,000 files, ms", writing.milliseconds, limit),
        ("Its runs of git", _count_git_runs(large, writing), _MAX_STATUSES),
        ("A reading call's runs of git", _count_git_runs(large, reading), 0),
    ]


def _after_switches(scratch: Path) -> tuple[str, float, float]:
    fresh = project(scratch)
    late = project(scratch)
    late.git("checkout", "--quiet", "-b", "side")
    late.commit({f"lib/part{n // 100}/{n}.txt": "1\n" for n in range(_SWITCHED_FILES)})
    for branch in ("main", "side") * (_SWITCHES // 2) + ("main",):
        late.agent_runs(f"git checkout --quiet {branch}")
    edits = [_edit(fresh), _edit(late)]
    measure(edits, _ROUNDS)
    name = f"An edit after {_SWITCHES} branch switches of {_SWITCHED_FILES:,} files, ms"
    return name, edits[1].milliseconds, _MAX_SLOWDOWN * edits[0].milliseconds


def _memory(large: Stage, files: int) -> tuple[str, float, float]:
    def change_all() -> None:
        for number in range(files):
            large.write(source_file(number), f"value = {number}, 'changed'\n")

    tool_input = {"command": "./codemod"}
    first = Benchmark("", lambda: around_call(large, "Bash", tool_input, change_all))
    peak = max(first.peak_megabytes(), _edit(large).peak_megabytes())
    return f"Peak MB with {files:,} changed files", peak, _MAX_MEGABYTES


def _edit(stage: Stage) -> Benchmark:
    versions = itertools.count()
    file = stage.root / source_file(1)

    def steps() -> list[Step]:
        text = f"value = {next(versions)}\n"
        return around_call(stage, "Edit", {"file_path": str(file)}, lambda: file.write_text(text))

    return Benchmark("An edit", steps)


def _count_git_runs(stage: Stage, benchmark: Benchmark) -> int:
    trace = stage.folder / "git-trace"
    trace.write_text("")
    stage.env["GIT_TRACE"] = str(trace)
    benchmark.run_once()
    del stage.env["GIT_TRACE"]
    return trace.read_text().count("built-in: git ")
