"""Running tests in a scratch folder: on the session's first tree, or without some changes."""

from __future__ import annotations

import os
import re
import tempfile

from common.context import Context
from common.file_tree import link_to, remove_tree
from common.paths import is_within, moved, real_path
from recipes.engines.changes import locations, queries
from recipes.engines.test_gate import partial_tree, project_files
from recipes.engines.test_gate.partial_tree import Without
from recipes.engines.test_gate.session_changes import SessionChanges
from recipes.engines.test_gate.suite_run import SuiteRun, SuiteRunner
from recipes.engines.test_gate.suites import Suite
from recipes.engines.toolchain import locate

_MODULE_CACHES = (".cache", ".vite", ".vite-temp", ".vitest", ".tmp")
_ENVIRONMENT_MANAGERS = ("uv", "poetry", "pdm", "hatch", "tox")
# The copy borrows the project's installed packages, so nothing may install there. Nor may it run
# a container, or a shell script, whose steps are not known.
_UNSAFE_IN_COPY = re.compile(
    r"\b(?:install|sync|develop|npm ci|docker|podman|tox|nox|hatch|bash)\b|\.sh\b"
    r"|(?:^|[;&|(]\s*|\bsh )(?:\./|scripts?/|bin/)(?!\.?venv/|node_modules/|manage\.py)",
    re.M,
)
_NO_INSTALLS = {
    "UV_NO_SYNC": "1",
    "npm_config_verify_deps_before_run": "false",
    "pnpm_config_verify_deps_before_run": "false",
}


class StartCopy:
    """Copies of the tree. Each is laid out at its first run, and all are removed by `close`."""

    def __init__(self, context: Context, runner: SuiteRunner, changes: SessionChanges) -> None:
        self._context = context
        self._runner = runner
        self._changes = changes
        self._root = context.project.root
        self._began = queries.start_time(context)
        self._scratch = ""
        self._copies: dict[Without | None, str] = {}

    def has_others_changes(self) -> bool:
        """Whether the person or git has changed the tree too, since the session began."""
        return self._changes.others_changed_since(self._began)

    def close(self) -> None:
        if self._scratch:
            remove_tree(self._scratch)

    def run(self, suite: Suite, seconds: float, without: Without | None) -> SuiteRun | None:
        """Run a suite on today's tree `without` some changes, or else on that of the start.

        None if that cannot be done, or would not test the copy.
        """
        argv = self._argv_for_copy(suite)
        if not argv or seconds <= 0:
            return None
        if without not in self._copies:
            self._copies[without] = self._lay_out(without)
        top = self._copies[without]
        if not top or not os.path.isdir(moved(suite.folder, self._root, top)):
            return None
        copy = suite.with_argv([self._moved_wrapper(word, top) for word in argv])
        copy.root = top
        copy.folder = moved(suite.folder, self._root, top)
        copy.changed = [os.path.join(top, path) for path in self._changes.paths]
        copy.env.update(_NO_INSTALLS, CARGO_TARGET_DIR=os.path.join(top, "target"))
        run = self._runner.run(copy, seconds, tools_of=suite, keep_log=False)
        if self._mentions_real_source(run.output):
            return None
        return run

    def _argv_for_copy(self, suite: Suite) -> list[str]:
        """The suite's argv, or nothing if it might install packages or reach for the real tree."""
        spelled_out = "\n".join(suite.steps())
        if _UNSAFE_IN_COPY.search(spelled_out) or self._root in spelled_out:
            return []
        if os.path.basename(suite.argv[0]) not in _ENVIRONMENT_MANAGERS:
            return suite.argv
        venv = locate.virtualenv(suite.folder, suite.root)
        if not venv or "python" not in suite.argv:
            return []
        arguments = suite.argv[suite.argv.index("python") + 1 :]
        return [os.path.join(locate.scripts_folder(venv), "python"), *arguments]

    def _moved_wrapper(self, word: str, top: str) -> str:
        """Maven's and Gradle's wrappers build the project that they lie in."""
        is_wrapper = os.path.basename(word).startswith(("mvnw", "gradlew")) and os.path.isabs(word)
        if is_wrapper:
            return moved(word, self._root, top)
        return word

    def _mentions_real_source(self, output: str) -> bool:
        """Whether a traceback or the like shows that a changed file of the real tree was loaded."""
        return any(os.path.join(self._root, path) in output for path in self._changes.paths)

    def _lay_out(self, without: Without | None) -> str:
        """Make a copy, and give its top; or nothing, if the record cannot give the tree whole."""
        try:
            if not self._scratch:
                self._scratch = real_path(tempfile.mkdtemp(prefix="hookbook-tests-"))
            outermost = locations.outermost(self._root)  # the project may be a submodule
            folder = os.path.join(
                self._scratch, str(len(self._copies)), os.path.basename(outermost)
            )
            os.makedirs(folder)
            if not queries.lay_out_initial_tree(self._context, folder):
                return ""
            top = os.path.normpath(os.path.join(folder, os.path.relpath(self._root, outermost)))
            if without:
                partial_tree.lay_over(folder, without, self._changes, self._context)
            self._link_installed_packages(top)
        except OSError:
            return ""
        return top

    def _link_installed_packages(self, top: str) -> None:
        files = project_files.listed(self._root)
        manifests = [file for file in files if os.path.basename(file) == "package.json"]
        for folder in {self._root, *map(os.path.dirname, manifests)}:
            modules = os.path.join(folder, "node_modules")
            if os.path.isdir(modules) and os.path.isdir(moved(folder, self._root, top)):
                self._link_modules(modules, top)
        venv = locate.virtualenv(self._root, self._root)
        if (
            venv
            and is_within(venv, self._root)
            and not os.path.lexists(moved(venv, self._root, top))
        ):
            link_to(venv, moved(venv, self._root, top), is_folder=True)

    def _link_modules(self, modules: str, top: str) -> None:
        """Link each installed package. A link to a workspace's own package leads into the copy."""
        copied = moved(modules, self._root, top)
        if os.path.islink(copied):
            os.unlink(copied)
        os.makedirs(copied, exist_ok=True)
        for entry in os.scandir(modules):
            link = os.path.join(copied, entry.name)
            target = real_path(entry.path)
            if entry.name.startswith("@") and entry.is_dir():
                self._link_modules(entry.path, top)
            elif entry.name not in _MODULE_CACHES and not os.path.lexists(link):
                is_installed = "node_modules" in target.split(os.sep)
                if is_within(target, self._root) and not is_installed:
                    target = moved(target, self._root, top)
                link_to(target, link, is_folder=entry.is_dir())
