"""Which programs may run another command. Kept apart so that most commands load no more."""

from __future__ import annotations

from recipes.engines.shell.arguments import words
from recipes.engines.shell.git_call import GitCall
from recipes.engines.shell.unknown import OPEN

TYPE_CHECKING = False
if TYPE_CHECKING:
    from recipes.engines.shell.command import Command

SHELLS = frozenset(["sh", "bash", "zsh", "dash", "ksh", "ash", "mksh", "fish"])
REMOTES = frozenset(words("""
    ssh docker podman nerdctl docker-compose podman-compose kubectl oc vagrant gcloud fly flyctl
    heroku lxc incus multipass minikube colima ansible adb ddev devcontainer chroot nsenter wsl
"""))
AWKS = ("awk", "gawk", "mawk")
#: Programs that wrap only after one of these words.
SUBCOMMANDS = {
    "npm": ("exec", "x"),
    "bun": ("x", "run"),
    "uv": ("run",),
    "poetry": ("run",),
    "pipenv": ("run",),
    "pdm": ("run",),
    "hatch": ("run",),
    "rye": ("run",),
    "pixi": ("run",),
    "pipx": ("run",),
    "conda": ("run",),
    "mamba": ("run",),
    "micromamba": ("run",),
    "bundle": ("exec",),
    "composer": ("exec",),
    "rbenv": ("exec",),
    "pyenv": ("exec",),
    "asdf": ("exec",),
    "fnm": ("exec",),
    "volta": ("run",),
    "mise": ("exec", "x"),
    "direnv": ("exec",),
    "doppler": ("run",),
    "op": ("run",),
    "infisical": ("run",),
    "dotenvx": ("run",),
    "railway": ("run",),
    "aws-vault": ("exec",),
    "devbox": ("run",),
    "nix": ("develop", "shell"),
    "git": ("foreach", "bisect", "-x", "--exec"),
    "find": ("-exec", "-execdir", "-ok", "-okdir"),
}
_ALWAYS = (SHELLS | REMOTES).union(words("""
    sudo doas pkexec run0 su runuser gosu env command builtin exec eval source . trap nohup time
    timeout nice ionice chrt taskset stdbuf setsid unbuffer caffeinate chronic flock watch
    strace ltrace busybox noglob nocorrect xvfb-run sshpass systemd-run script winpty xargs parallel
    fd fdfind npx pnpx bunx uvx pnpm yarn dotenv cross-env nix-shell tmux
    shx corepack screen at batch sg unshare fakeroot arch proxychains proxychains4 torsocks entr
    hyperfine concurrently pwsh powershell cmd
"""))


def may_wrap(command: Command) -> bool:
    name = command.name
    if name in _ALWAYS or name.startswith(OPEN):
        return True
    if name in ("git", "hub") and GitCall(command).may_be_alias():
        return True
    if name in SUBCOMMANDS:
        return any(word in command.args for word in SUBCOMMANDS[name])
    if name in AWKS:
        return any("system" in arg for arg in command.args)
    if name.startswith("python"):
        return "-m" in command.args
    files = command.script.files
    return bool(
        files and name and "/" in command.argv[0] and command.path(command.argv[0]) in files
    )
