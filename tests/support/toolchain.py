"""Real formatters and linters, run on edits in a scratch project."""

import os
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest

from common.config import Config
from recipes import format_on_edit, lint_on_edit
from recipes.engines.formatting.evidence import FormatterChooser
from recipes.engines.formatting.format_edits import format_edits
from recipes.engines.linting.linters import LinterChooser
from recipes.engines.linting.new_findings import introduced
from recipes.engines.toolchain.file_edit import FileEdit
from recipes.engines.toolchain.tool_job import ToolJob
from tests.support.missing import unavailable

FORMAT_OPTIONS = {"commands": {}, "skip": []}
LINT_OPTIONS = {"commands": {}, "slow_commands": {}, "skip": []}
_TOO_LARGE_FOR_CI = ("cargo", "go", "gofmt", "rustfmt", "terraform")
# Taken before a test replaces HOME.
_HOMES = {
    "RUSTUP_HOME": os.environ.get("RUSTUP_HOME") or str(Path.home() / ".rustup"),
    "GOCACHE": os.environ.get("GOCACHE") or str(Path.home() / ".cache" / "go-build"),
}


def need(program, monkeypatch=None):
    """The program's path, or the end of the test. `monkeypatch` lets Rust and Go find their own."""
    found = shutil.which(program)
    if not found and program in _TOO_LARGE_FOR_CI:
        pytest.skip(f"needs {program}")
    if not found:
        unavailable(f"needs {program}")
    if monkeypatch:
        for name, value in _HOMES.items():
            monkeypatch.setenv(name, value)
    return found


def job_in(stage, seconds=120):
    return ToolJob(Config(str(stage.root)), seconds)


def make_edits(stage, files):
    """Write files, and give the edits. A content of None deletes the file."""
    edits = []
    for name, content in files.items():
        file = stage.root / name
        before = file.read_bytes() if file.exists() else None
        if content is None:
            file.unlink()
            after = b""
        else:
            after = stage.write(name, content).read_bytes()
        edits.append(FileEdit(str(file), lambda before=before: before, after))
    return edits


def count_calls(stage, program):
    """Give the project its own copy of a real program. The result says how often that has run."""
    log = stage.folder / f"{program}.calls"
    log.touch()
    script = f'#!/bin/sh\necho "$1" >> "{log}"\nexec "{need(program)}" "$@"\n'
    stage.write(f"node_modules/.bin/{program}", script).chmod(0o755)
    return lambda: len(log.read_text().splitlines())


def run_formatters(stage, edits, seconds=120, **options):
    """Format the edits. Gives the files `written`, the syntax `errors` and the `notices`."""
    job = job_in(stage, seconds)
    originals = {edit.path: lambda edit=edit: edit.before for edit in edits}
    chooser = FormatterChooser(job, {**FORMAT_OPTIONS, **options}, originals)
    groups = {}
    for edit in edits:
        formatter = chooser.choose(edit.path, edit.after).formatter
        if formatter:
            groups.setdefault(formatter, []).append(edit)
    result = format_edits(groups)
    notices = {**job.notices, **format_on_edit.unformatted_notices(job, result)}
    errors = {path: error.message for path, error in result.syntax_errors.items()}
    return SimpleNamespace(written=result.written, errors=errors, notices=list(notices.values()))


def write_and_format(stage, files, **options):
    return run_formatters(stage, make_edits(stage, files), **options)


def run_linters(stage, edits, **options):
    """Lint the edits. Gives a line for each new finding, and then the notices."""
    job = job_in(stage)
    chooser = LinterChooser(job, {**LINT_OPTIONS, **options})
    groups = {}
    for edit in edits:
        for linter in chooser.linters(edit.path, edit.after):
            groups.setdefault(linter, []).append(edit)
    findings = [lint_on_edit.describe(finding, job.root) for finding in introduced(groups, edits)]
    return findings + list(job.notices.values())


def places(findings):
    """The `file:line` of each finding."""
    return [finding.partition(": ")[0] for finding in findings]
