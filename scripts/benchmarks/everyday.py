"""What the default recipes add to an ordinary session."""

from __future__ import annotations

import shutil
from pathlib import Path

from benchmarks import peers
from benchmarks.projects import project, source_file
from benchmarks.timing import Benchmark, around_call, before_bash, hooks, measure, python_start
from common.stage import Stage
from generators.markdown import table

HARMLESS = "git status --short && npm test -- --run 2>&1 | tail -20"
_MAX_MEGABYTES = 25
_HARMLESS_TARGET = 1.35
_MIN_LEAD_OVER_PEERS = 2


def run(scratch: Path, rounds: int) -> tuple[str, bool]:
    """The table, and whether every target was met."""
    stage = project(scratch)
    unit = python_start(stage)
    baselines = [unit, python_start(stage, "pass")]
    harmless = Benchmark("PreToolUse, harmless Bash command", lambda: before_bash(stage, HARMLESS))
    targets = [(harmless, _HARMLESS_TARGET), *_behind_a_shim(scratch), *_other_targets(stage)]
    other_guards = peers.benchmarks(project(scratch), HARMLESS)
    measure([*baselines, *other_guards, *(benchmark for benchmark, _ in targets)], rounds)

    def row(benchmark: Benchmark, target: str, peak: float) -> list[str]:
        ratio = benchmark.milliseconds / unit.milliseconds
        time = f"{benchmark.milliseconds:.1f}"
        return [benchmark.name, time, f"{ratio:.2f}", target, f"{peak:.0f}"]

    rows = [row(baseline, "", baseline.peak_megabytes()) for baseline in baselines]
    all_met = True
    for benchmark, target in targets:
        peak = benchmark.peak_megabytes()
        note = f"{target:g}"
        if benchmark.milliseconds > target * unit.milliseconds or peak > _MAX_MEGABYTES:
            note += ", MISSED"
            all_met = False
        rows.append(row(benchmark, note, peak))
    for guard in other_guards:
        note = ""
        is_close = guard.milliseconds <= _MIN_LEAD_OVER_PEERS * harmless.milliseconds
        if is_close and guard.name in (peers.SAFETY_NET, peers.SEATBELT):
            note = "under twice ours: MISSED"
            all_met = False
        rows.append(row(guard, note, guard.peak_megabytes()))
    return table(("Case", "ms", "F", "Target, F", "Peak MB"), rows), all_met


def _other_targets(stage: Stage) -> list[tuple[Benchmark, float]]:
    """Benchmarks, each with the time in F that it must not exceed."""
    file = str(stage.root / source_file(1))
    verdict = Benchmark(
        "A verdict that needs git", lambda: before_bash(stage, "git reset --hard"), expected="+1 -1"
    )
    idle = Benchmark("An event that no recipe wants", lambda: hooks(stage, "InstructionsLoaded"))
    read = Benchmark(
        "All hooks around one Read", lambda: around_call(stage, "Read", {"file_path": file})
    )
    bash = Benchmark(
        "All hooks around one harmless Bash call",
        lambda: around_call(stage, "Bash", {"command": HARMLESS}),
    )
    return [(verdict, 2.5), (idle, 0.3), (read, 2.7), (bash, 4)]


def _behind_a_shim(scratch: Path) -> list[tuple[Benchmark, float]]:
    """The harmless command and its target again, with pyenv's shim for Python; if there is one."""
    shims = str(Path.home() / ".pyenv" / "shims")
    if not shutil.which("python3", path=shims):
        return []
    stage = project(scratch, python_folder=shims)
    name = "The same, a pyenv shim first on PATH"
    return [(Benchmark(name, lambda: before_bash(stage, HARMLESS)), _HARMLESS_TARGET)]
