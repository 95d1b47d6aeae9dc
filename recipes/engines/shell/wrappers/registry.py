"""The table of wrappers. One that only puts options before a command is a row in `prefixes`."""

from __future__ import annotations

from common.on_demand import FunctionTable
from recipes.engines.shell.interpreters import SHELLS
from recipes.engines.shell.unknown import OPEN
from recipes.engines.shell.wrappers import prefixes, shells, unlisted

TYPE_CHECKING = False
if TYPE_CHECKING:
    from recipes.engines.shell.command import Command
    from recipes.engines.shell.wrappers.wrapped import Wrapped

#: programs -> the function that finds what they run
UNWRAPPERS = FunctionTable(
    __name__,
    {
        " ".join(prefixes.PREFIXES): ".prefixes:prefix",
        " ".join(SHELLS): ".shells:shell",
        "eval": ".shells:evaluate",
        "source .": ".shells:source",
        "trap": ".shells:trap",
        "at batch": ".shells:scheduler",
        "su sg runuser nix-shell": ".shells:command_option",
        "pwsh powershell cmd": ".shells:powershell",
        "script": ".launchers:script",
        "osascript": ".launchers:osascript",
        "watch": ".launchers:watch",
        "nix": ".launchers:nix",
        "tmux": ".launchers:tmux",
        "hyperfine concurrently": ".launchers:command_operands",
        "awk gawk mawk": ".launchers:awk",
        "xargs": ".repeaters:xargs",
        "parallel": ".repeaters:parallel",
        "zargs zmv zcp zln": ".shells:zsh_function",
        "find": ".repeaters:find",
        "fd fdfind": ".repeaters:fd",
        "git hub": ".git_commands:git",
        "ssh": ".remote:ssh",
        "docker podman nerdctl docker-compose podman-compose": ".remote:container",
        "kubectl oc": ".remote:pod",
        "chroot": ".remote:chroot",
        "nsenter": ".remote:nsenter",
        "wsl": ".remote:wsl",
        "ansible": ".remote:ansible",
        "adb ddev devcontainer": ".remote:development_environment",
        "vagrant lxc incus multipass minikube colima": ".remote:machine_manager",
        "gcloud fly flyctl heroku": ".remote:machine_manager",
        "python": ".launchers:python_module",
    },
)


def unwrap(command: Command) -> list[Wrapped]:
    """What the command runs in its turn; nothing for a command that is no wrapper."""
    name = command.name
    found = shells.written_script(command)
    if name in UNWRAPPERS:
        found += UNWRAPPERS[name](command)
    elif name.startswith("python"):
        found += UNWRAPPERS["python"](command)
    elif name.startswith(OPEN):
        found += prefixes.unset_variable(command)
    elif not found:
        found += unlisted.guessed_command(command)
    return found
