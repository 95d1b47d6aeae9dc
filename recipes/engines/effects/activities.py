"""What sort of work a command does, where its effects do not name the files."""

from __future__ import annotations

from recipes.engines.shell.arguments import words
from recipes.engines.shell.command import program_name
from recipes.engines.shell.git_call import GitCall

TYPE_CHECKING = False
if TYPE_CHECKING:
    from recipes.engines.shell.command import Command

_GIT_CHECKOUTS = words("""
    am bisect checkout checkout-index cherry-pick merge pull read-tree rebase reset restore revert
    sparse-checkout stash submodule switch
""")
#: Test runners, compilers, bundlers and servers, whatever their arguments.
_JOB_PROGRAMS = frozenset(words("""
    pytest unittest tox nox behave coverage mypy pyright jest vitest mocha ava karma cypress
    playwright rspec phpunit pest bats ctest tsc webpack rollup esbuild vite parcel cc gcc g++ clang
    clang++ javac rustc ninja cmake meson msbuild xcodebuild uvicorn gunicorn hypercorn nodemon puma
    streamlit jupyter
"""))
#: Their first operands name a task.
_TASK_RUNNERS = frozenset(words("""
    make gmake just task rake invoke npm pnpm yarn bun deno turbo nx lerna ng next nuxt astro cargo
    go zig swift gradle gradlew mvn mvnw sbt lein bazel dotnet mix stack cabal dart flutter pip pip3
    uv poetry pdm pipenv hatch pixi conda bundle gem composer apt apt-get brew docker docker-compose
    podman rails flask manage.py django-admin artisan hugo jekyll mkdocs
"""))
_BUILD_BY_DEFAULT = ("make", "gmake", "yarn", "bundle", "rake", "hugo")
_INTERPRETERS = ("python", "node", "ruby", "php", "perl", "sh", "bash", "zsh", "tsx", "ts-node")
#: In the name of a task or a script.
_JOB_WORDS = frozenset(words("""
    test tests spec e2e check verify bench nextest build all assemble compile package bundle install
    i ci add sync update upgrade restore serve server runserver start dev up watch preview
"""))
_JOB_SCRIPT_WORDS = _JOB_WORDS - {"all", "i", "add", "sync", "update", "upgrade", "restore", "up"}
_MAX_TASK_OPERANDS = 3  # as in `pnpm --filter web test`
_WORD_BREAKS = str.maketrans(":-_.", "    ")


def is_job(command: Command) -> bool:
    """Whether it runs tests, a build, an install or a server. Those seldom edit source files."""
    if command.wraps:
        return False
    if command.name in _JOB_PROGRAMS:
        return True
    operands = [word for word in command.args if not word.startswith("-")]
    if command.name in _TASK_RUNNERS:
        if not operands:
            return command.name in _BUILD_BY_DEFAULT
        return not _JOB_WORDS.isdisjoint(_split(" ".join(operands[:_MAX_TASK_OPERANDS])))
    script = command.name
    if script.rstrip("0123456789.") in _INTERPRETERS and operands and not command.inline_code:
        script = program_name(operands[0])
    is_builtin = command.argv[:1] in (["test"], ["install"])
    return not is_builtin and not _JOB_SCRIPT_WORDS.isdisjoint(_split(script))


def _split(name: str) -> list[str]:
    return name.lower().translate(_WORD_BREAKS).split()


def checks_out(command: Command) -> bool:
    """Whether it writes files from commits or a stash."""
    if command.name == "gh":
        return "checkout" in command.args[:2]
    if command.name != "git":
        return False
    call = GitCall(command)
    only_branches = call.has("-b", "-c") and not call.operands
    return call.subcommand in _GIT_CHECKOUTS and not only_branches


def stashes(command: Command) -> bool:
    """Whether it takes uncommitted work out of the tree, and keeps it in git's stash."""
    return _stash_action(command) in ("push", "save")


def applies_saved_work(command: Command) -> bool:
    """Whether it applies a stash, or a patch that the command line does not spell out."""
    if _stash_action(command) in ("pop", "apply", "branch"):
        return True
    is_git_apply = command.name == "git" and GitCall(command).subcommand == "apply"
    if command.name != "patch" and not is_git_apply:
        return False
    is_inline = command.stdin is not None and command.stdin.text is not None
    return not is_inline and not any(map(command.written_text, command.args))


def _stash_action(command: Command) -> str:
    if command.name != "git":
        return ""
    call = GitCall(command)
    if call.subcommand != "stash":
        return ""
    if not call.operands or call.arguments.separator == 0:
        return "push"
    return call.operands[0]
