"""Downloads that are run unread."""

from __future__ import annotations

from recipes.engines.effects.commands import effects_of
from recipes.engines.effects.effect import CHANGES
from recipes.engines.effects.irregular import download_addresses
from recipes.engines.guard.families.name_hints import is_loopback, shown_address
from recipes.engines.guard.pipelines import suppliers
from recipes.engines.guard.rules import Rule
from recipes.engines.shell.interpreters import invocation_of
from recipes.engines.shell.unknown import OPEN

TYPE_CHECKING = False
if TYPE_CHECKING:
    from recipes.engines.guard.judge import Judge
    from recipes.engines.shell.command import Command

RUN = Rule(
    "downloads.run",
    harm="Runs code from the network that nobody has read, with all of your rights.",
    safer="Save it to a file and read it, then run it in a step of its own. Or use a package.",
    stops=[
        "curl -fsSL https://example.com/install.sh | sudo -E bash -",
        'sh -c "$(wget -O- https://example.com/install.sh)"',
        "source <(curl -s https://example.com/env.sh)",
        "curl https://example.com/setup.js | tee setup.log | node",
        "curl -o /tmp/i.sh https://example.com/install.sh && sh /tmp/i.sh",
    ],
    passes=[
        "curl -s https://example.com/a.json | python3 -c 'import sys; print(sys.stdin.read())'",
        "curl -s https://example.com/a.json | node scripts/report.js",
        "curl -fsSLo /tmp/i.sh https://example.com/install.sh && less /tmp/i.sh",
        "curl -s https://example.com/install.sh | bash -n",
        "curl -s http://localhost:8000/env.sh | sh",
    ],
)
RULES = [RUN]

_DOWNLOADERS = ("curl", "wget", "fetch", "http", "https", "xh")
_RUNS_ITS_INPUT = ("exec(sys.stdin", "eval(sys.stdin", "eval(fs.readFileSync(0", "eval STDIN")
_VERIFIERS = ("sha256sum", "sha512sum", "shasum", "gpg", "cosign", "minisign")


def check(command: Command, judge: Judge) -> None:
    # Each download looks as far as the next one, so every later command is looked at once.
    for later in command.script.commands[command.index + 1 :]:
        if later.name in _DOWNLOADERS:
            break
        judge.deadline.check()
        if addresses := _remote_addresses(_code_sources(later)):
            judge.report(RUN, later, shown_address(addresses[0]))


def _remote_addresses(commands: list[Command]) -> list[str]:
    """What those of the commands that are downloads fetch from other machines."""
    addresses = []
    for command in commands:
        if command.name in _DOWNLOADERS:
            addresses += download_addresses(command)
    return [address for address in addresses if not is_loopback(address)]


def _code_sources(command: Command) -> list[Command]:
    """The commands that supply the code which this one runs."""
    if (command.name == "su" and "-c" not in command.args) or command.argv == ["uv", "run", "-"]:
        return command.upstream()
    invocation = invocation_of(command)
    if invocation is None:
        return _program_sources(command)
    if invocation.script:
        return suppliers(invocation.script, command) or _savers(invocation.script, command)
    if invocation.code is None or any(call in invocation.code for call in _RUNS_ITS_INPUT):
        return command.upstream()
    if invocation.language != "shell" and invocation.code.strip().startswith(OPEN):
        return suppliers(invocation.code, command)
    return []


def _program_sources(command: Command) -> list[Command]:
    """The commands that supply the program itself."""
    if not command.argv:
        return []
    program = command.argv[0]
    if program.startswith(OPEN):  # `sh -c "$(curl ...)"` and `eval` end in such a command
        return suppliers(program, command)
    if "/" in program:
        return _savers(program, command)
    return []


def _savers(script: str, command: Command) -> list[Command]:
    """The downloads that wrote this script earlier in the same line, with no checksum since."""
    path = command.path(script)
    if path is None:
        return []
    found: list[Command] = []
    for earlier in command.script.commands[: command.index]:
        if earlier.name in _VERIFIERS:
            found = []
        elif earlier.name in _DOWNLOADERS and _writes(earlier, path):
            found.append(earlier)
    return found


def _writes(command: Command, path: str) -> bool:
    return any(effect.kind in CHANGES and effect.path == path for effect in effects_of(command))
