"""Which programs and arguments run tests, in a command that someone else wrote."""

from __future__ import annotations

_RUNNERS = ("pytest", "py.test", "jest", "vitest", "mocha", "rspec", "phpunit", "ctest", "tox")
_BUILD_TOOLS = (
    "npm pnpm yarn bun deno cargo go make just mvn mvnw gradle gradlew dotnet mix rake rails swift"
)
_CHECK_RUNS_TESTS = ("make", "gradle", "gradlew")  # `cargo check` only compiles
_INSTALL_COMMANDS = ("add", "install", "i", "get")
_TARGET_POSITIONS = 3  # as in `yarn workspace web test`
_TEST_TARGETS = ("test", "tests", "nextest")
_ONLY_PRINT = ("-h", "--help", "--version", "--co", "--collect-only", "--listTests", "--no-run")
_HINTS = ("test", "jest", "mocha", "spec", "phpunit", "tox", "check", "verify")


def may_run_tests(command_line: str) -> bool:
    """A quick first look at a whole command line, which is never wrong when it says no."""
    return any(hint in command_line for hint in _HINTS)


def is_test_command(program: str, arguments: list[str]) -> bool:
    """Whether a program, named without its folder, runs tests when given these arguments."""
    if any(argument in _ONLY_PRINT for argument in arguments):
        return False
    operands = [argument for argument in arguments if not argument.startswith("-")]
    if program.startswith("python"):
        return operands[:1] in (["pytest"], ["unittest"]) or operands[:2] == ["manage.py", "test"]
    if program == "node":
        return "--test" in arguments
    if program in _BUILD_TOOLS.split():
        return _has_test_target(program, operands[:_TARGET_POSITIONS])
    return program in _RUNNERS


def _has_test_target(program: str, targets: list[str]) -> bool:
    if not targets or targets[0] in _INSTALL_COMMANDS:
        return False
    if "check" in targets and program in _CHECK_RUNS_TESTS:
        return True
    return any(map(_is_test_target, targets))


def _is_test_target(target: str) -> bool:
    """Such as `test`, `test:unit`, `test-all` or `:app:test`."""
    first_words = [part.replace("_", "-").partition("-")[0] for part in target.split(":")]
    return target in ("verify", "spec") or any(word in _TEST_TARGETS for word in first_words)
