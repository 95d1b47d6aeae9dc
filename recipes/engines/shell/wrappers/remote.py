"""Wrappers that run a command somewhere else: ssh, containers, pods and virtual machines."""

from __future__ import annotations

from recipes.engines.shell.arguments import Arguments
from recipes.engines.shell.command import Command, Place, join_path
from recipes.engines.shell.unknown import OPEN, placeholder
from recipes.engines.shell.wrappers.wrapped import Wrapped

# The options that take a value.
_SSH = "-b -B -c -D -E -e -F -I -i -J -L -l -m -O -o -p -Q -R -S -W -w"
_DOCKER = "-H -c -l --host --context --config --log-level --connection --url --namespace"
_COMPOSE = "-f -p --file --project-name --profile --env-file --project-directory --progress --ansi"
_RUN = (
    "-a -c -e -h -l -m -p -u -v -w --add-host --attach --cap-add --cap-drop --cidfile --cpus"
    " --cpuset-cpus --cpu-shares --detach-keys --device --dns --entrypoint --env --env-file"
    " --expose --gpus --group-add --health-cmd --health-interval --health-retries --hostname"
    " --index --ip --ipc --label --link --log-driver --log-opt --memory --memory-swap --mount"
    " --name --net --network --network-alias --pid --pids-limit --platform --pod --publish --pull"
    " --restart --runtime --security-opt --shm-size --stop-signal --stop-timeout --sysctl --tmpfs"
    " --ulimit --user --userns --volume --volumes-from --workdir"
)
_KUBECTL = "-n -c -f --namespace --container --context --kubeconfig --cluster --user --image"


def ssh(command: Command) -> list[Wrapped]:
    """The line that ssh runs, or the shell that reads its standard input."""
    before_host = Arguments(command.args, _SSH, permute=False)
    if not before_host.operands or before_host.has("-N", "-G", "-V", "-O"):
        return []
    host, *rest = before_host.operands
    words = _operands(rest, _SSH)
    if not words and command.stdin is not None:
        return _elsewhere(Place("host", host), ["sh"])
    return _elsewhere(Place("host", host), " ".join(words))


def nsenter(command: Command) -> list[Wrapped]:
    """The command that runs in another process's namespaces."""
    return _elsewhere(Place("host", "nsenter"), _operands(command.args, "-t -S -G --target"))


def wsl(command: Command) -> list[Wrapped]:
    """The command that runs in a Linux distribution under Windows."""
    argv = _operands(command.args, "-d -u --distribution --user --cd")
    return _elsewhere(Place("host", "wsl"), argv)


def ansible(command: Command) -> list[Wrapped]:
    """The line that an ad hoc call gives to the command, shell or raw module."""
    arguments = Arguments(command.args, "-m -a -i -u -e -l --module-name --args --inventory")
    module = arguments.value("-m", "--module-name") or "command"
    if module.rpartition(".")[2] not in ("command", "shell", "raw"):
        return []
    if arguments.has("-C", "--check"):
        return []
    hosts = arguments.operands[0] if arguments.operands else ""
    return _elsewhere(Place("host", hosts), arguments.value("-a", "--args") or "")


def development_environment(command: Command) -> list[Wrapped]:
    """The command in `adb shell`, `ddev exec` or `devcontainer exec`."""
    words = _operands(command.args, "-s -t")
    if words[:1] not in (["shell"], ["exec"]):
        return []
    argv = _operands(words[1:], "-s -d --service --dir --workspace-folder")
    place = Place("container", command.name)
    if len(argv) == 1:  # one word may be a whole line
        return _elsewhere(place, argv[0])
    return _elsewhere(place, argv)


def machine_manager(command: Command) -> list[Wrapped]:
    """The command in `vagrant ssh -c`, `heroku run`, `lxc exec name --` and the like."""
    name = command.name
    arguments = Arguments(command.args, "-c -C -a --command --app --zone --project")
    operands = arguments.operands
    if "ssh" in operands[:3]:  # as deep as `gcloud beta compute ssh`
        line = arguments.value("-c", "-C", "--command") or ""
        if not line and arguments.separator:
            line = " ".join(operands[arguments.separator :])
        return _elsewhere(Place("host", name), line)
    if name == "heroku" and arguments.starts_with("run"):
        words = _operands(command.args[1:], "-a -r --app --remote")
        return _elsewhere(Place("new-container", name), " ".join(words))
    if arguments.starts_with("exec") and arguments.separator == 2:
        return _elsewhere(Place("container", operands[1]), operands[2:])
    return []


def chroot(command: Command) -> list[Wrapped]:
    """The command that runs with a local folder as its root."""
    operands = _operands(command.args)
    if not operands:
        return []
    root, *argv = operands
    return _elsewhere(Place("container", root, {"/": command.path(root)}), argv, cwd="/")


def pod(command: Command) -> list[Wrapped]:
    """The command that kubectl or oc runs in a pod."""
    arguments = Arguments(command.args, _KUBECTL)
    if len(arguments.operands) < 2:
        return []
    subcommand, name, *argv = arguments.operands
    if subcommand not in ("exec", "rsh", "run", "debug"):
        return []
    if arguments.separator:
        argv = arguments.operands[arguments.separator :]
    elif arguments.separator is None and argv:  # the options after it are the command's own
        argv = command.args[command.args.index(argv[0]) :]
    kind = "new-container" if subcommand == "run" else "container"
    return _elsewhere(Place(kind, name), argv)


def container(command: Command) -> list[Wrapped]:
    """The command in the `exec` or `run` of docker, compose and their kin."""
    words, is_compose = _from_subcommand(command)
    if words[:1] not in (["exec"], ["run"]):
        return []
    arguments = Arguments(words[1:], _RUN, permute=False)
    if not arguments.operands:
        return []
    name, *argv = arguments.operands
    if argv[:1] == ["--"]:
        argv = argv[1:]
    if entrypoint := arguments.value("--entrypoint"):
        argv = [entrypoint, *argv]
    kind = "container"
    # A service that compose starts has the volumes of its file, which are not known here.
    if words[0] == "run" and not is_compose and not arguments.has("--volumes-from"):
        kind = "new-container"
    place = Place(kind, name, _mounts(arguments, command))
    found = _elsewhere(place, argv, cwd=arguments.value("-w", "--workdir"))
    for wrapped in found:
        wrapped.env = _environment(arguments)
    return found


def _operands(args: list[str], valued: str = "") -> list[str]:
    """All from the first operand on."""
    return Arguments(args, valued, permute=False).operands


def _elsewhere(place: Place, code: str | list[str], cwd: str | None = None) -> list[Wrapped]:
    """Code that runs in another place: by default in a host's home, or in an unknown folder."""
    if not code:
        return []
    default_cwd = "~" if place.kind == "host" else placeholder("WORKDIR:")
    wrapped = Wrapped(code, cwd or default_cwd)
    wrapped.place = place
    return [wrapped]


def _from_subcommand(command: Command) -> tuple[list[str], bool]:
    """A container engine's words from its subcommand on, and whether they are for compose."""
    if command.name.endswith("-compose"):
        return _operands(command.args, _COMPOSE), True
    words = _operands(command.args, _DOCKER)
    if words[:1] == ["compose"]:
        return _operands(words[1:], _COMPOSE), True
    if words[:1] == ["container"]:
        return words[1:], False
    return words, False


def _environment(arguments: Arguments) -> dict[str, str]:
    env = {}
    for setting in arguments.values("-e", "--env"):
        name, equals, value = setting.partition("=")
        if equals:
            env[name] = value
    return env


def _mounts(arguments: Arguments, command: Command) -> dict[str, str | None]:
    """The writable mounts, as `Place.mounts` holds them."""
    given = [_parse_volume(text) for text in arguments.values("-v", "--volume")]
    given += [_parse_mount(text) for text in arguments.values("--mount")]
    mounts: dict[str, str | None] = {}
    for source, target in filter(None, given):
        is_path = "/" in source or source.startswith((".", OPEN))
        mounts[join_path("/", target)] = command.path(source) if is_path else None
    return mounts


def _parse_volume(text: str) -> tuple[str, str] | None:
    """The source and target in `source:/target:flags`; None unless it is writable."""
    source, colon, rest = text.rpartition(":/")
    target, _, flags = rest.partition(":")
    if not colon or "ro" in flags.split(","):
        return None
    return source, "/" + target


def _parse_mount(text: str) -> tuple[str, str] | None:
    """The source and target in `type=bind,src=a,dst=/b`; None unless it is writable."""
    fields = {}
    for field in text.split(","):
        key, _, value = field.partition("=")
        fields[key] = value
    source = fields.get("source") or fields.get("src")
    target = fields.get("target") or fields.get("dst") or fields.get("destination")
    if not source or not target or "readonly" in fields or "ro" in fields:
        return None
    return source, target
