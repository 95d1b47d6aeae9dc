"""Killing more processes than the one that was meant."""

from __future__ import annotations

from recipes.engines.guard.patterns import in_container, report_first
from recipes.engines.guard.rules import DENY, Rule
from recipes.engines.shell.arguments import Arguments, words
from recipes.engines.shell.call_patterns import Call, fits
from recipes.engines.shell.unknown import labels, shown

TYPE_CHECKING = False
if TYPE_CHECKING:
    from recipes.engines.guard.judge import Judge
    from recipes.engines.shell.command import Command

EVERYTHING = Rule(
    "processes.everything",
    harm="Kills every process of a user or of the system, this session among them.",
    safer="Kill the one process by its id.",
    action=DENY,
    stops=["kill -KILL -1", "sudo kill -9 1", "killall -u dev", "pkill -f ."],
    passes=["kill -1 4242", "kill -0 1", "pkill -P $$", "kill -- -4242"],
)
BROAD_NAME = Rule(
    "processes.broad-name",
    harm="Kills by a name that editors, other projects' servers or this session also go by.",
    safer="Kill by id (`$!`, a pid file, `lsof -ti :PORT`), or match the whole command line.",
    stops=[
        "pkill -9 python",
        "killall -9 Code",
        "kill $(pgrep -f java)",
        "ps aux | grep node | awk '{print $2}' | xargs kill -9",
        "taskkill /F /IM node.exe",
        "tmux kill-server",
    ],
    passes=[
        "pkill -f 'node dist/server.js'",
        "pkill shop-worker",
        "lsof -ti :3000 | xargs kill",
        "pkill -HUP nginx",
        "tmux -L scratch kill-server",
    ],
)
RULES = [EVERYTHING, BROAD_NAME]

_SHARED_NAMES = frozenset(words("""
    node nodejs npm npx pnpm yarn bun deno python py java ruby perl php dotnet go cargo uv electron
    sh bash zsh fish dash pwsh powershell cmd ssh sshd ssh-agent gpg-agent tmux screen claude git
    code cursor vim nvim emacs idea pycharm xcode terminal iterm gnome-terminal windowsterminal
    chrome chromium firefox safari msedge slack docker dockerd containerd postgres mysqld mysql
    mariadbd mongod redis redis-server nginx httpd apache systemd init launchd xorg gnome-shell
    windowserver loginwindow explorer server dev test app main run start worker google-chrome
    visual-studio-code code-helper mcp zed windsurf brave kitty alacritty wezterm ghostty finder
"""))
_WHOLESALE = """
    pm2 kill
    pm2 delete|del|stop all
    fuser -k|--kill -m|--mount
"""
_HARMLESS_SIGNALS = ("0", "CONT", "USR1", "USR2", "WINCH", "INFO")
_NARROW_PS = frozenset(["-p", "--pid", "--ppid", "-s", "--sid", "-g", "-t"])
_PGREP = "-u -U -g -G -P -s -t -F -d --signal --euid --uid --parent --pidfile --session --pgroup"


def check(command: Command, judge: Judge) -> None:
    name = command.name
    if in_container(command):
        return
    if name == "tmux":
        arguments = Arguments(command.args, "-L -S -f", permute=False)
        is_private = arguments.has("-L", "-S") or "TMUX_TMPDIR" in command.env
        if arguments.starts_with("kill-server") and not is_private:
            judge.report(BROAD_NAME, command, "every tmux session, and what runs in them")
    elif name == "killall5":
        judge.report(EVERYTHING, command)
    elif name in ("pm2", "fuser"):
        report_first(Call(command), judge, {BROAD_NAME: _WHOLESALE})
    elif name == "taskkill":
        pairs = zip(command.args, command.args[1:])
        _report_names([b for a, b in pairs if a.lower().lstrip("/-") == "im"], command, judge)
    else:
        signal, args = _split_signal(command)
        if signal in _HARMLESS_SIGNALS or signal in ("l", "L"):
            return
        if name == "kill":
            _kill(args, command, judge)
        elif signal not in ("HUP", "1") or not {"nginx", "httpd", "sshd"}.intersection(args):
            _by_name(args, command, judge)


def _split_signal(command: Command) -> tuple[str, list[str]]:
    args = command.args
    first = "".join(args[:1])
    if first == "--signal" or (first in ("-s", "-n") and command.name != "pkill"):
        return "".join(args[1:2]).upper().removeprefix("SIG"), args[2:]
    is_signal = first[1:].isdigit() or (first[1:].isupper() and len(first) > 2)
    if first[:1] == "-" and first != "--" and (is_signal or command.name == "kill"):
        return first[1:].removeprefix("SIG"), args[1:]
    return "", args


def _kill(targets: list[str], command: Command, judge: Judge) -> None:
    if "-1" in targets or "1" in targets:
        judge.report(EVERYTHING, command)
    elif any("PPID" in labels(target) or "PPID:" in labels(target) for target in targets):
        judge.report(BROAD_NAME, command, "the parent process, which is this session")
    for target in dict.fromkeys(targets):
        sources = command.sources(target)
        pipeline = sources + [feeder for source in sources for feeder in source.upstream()]
        filters = [text for step in pipeline for text in _filters(step)]
        if not all(map(_is_broad, filters)):
            continue
        for step in pipeline:
            if step.name in ("pgrep", "pidof"):
                _by_name(step.args, command, judge)
            elif step.name == "lsof" and set("".join(step.args)) <= set("-tinP"):
                judge.report(BROAD_NAME, command, "every process that uses the network")
            elif step.name == "ps" and _NARROW_PS.isdisjoint(step.args):
                arguments = Arguments(step.args, "-C -o -u -U")
                if names := filters + arguments.values("-C"):
                    _report_names(names, command, judge)
                elif not any(map(str.isdigit, arguments.operands)):
                    judge.report(BROAD_NAME, command, "maybe every process that ps lists")


def _filters(step: Command) -> list[str]:
    """What a step of a pipeline narrows a process list to."""
    if step.name in ("grep", "egrep", "rg"):
        arguments = Arguments(step.args, "-e")
        return [] if arguments.has("-v") else arguments.values("-e") + arguments.operands[:1]
    if step.name in ("awk", "sed"):
        scripts = [text for text in step.args if fits("*/*|*==*|*~*", text) and text[:2] != "s/"]
        conditions = [text.replace('"', "/") for text in scripts]
        return [(text.split("/") * 2)[1] for text in conditions if not text.endswith("/d")]
    return []


def _by_name(args: list[str], command: Command, judge: Judge) -> None:
    arguments = Arguments(args, _PGREP + " --user")
    narrowing = ("-P", "-F", "-g", "-s", "-n", "--parent", "--pidfile", "--pgroup", "--newest")
    if arguments.has(*narrowing):
        return
    if arguments.operands:
        _report_names(arguments.operands, command, judge)
    elif arguments.has("-u", "-U", "--user", "--euid", "--uid"):
        judge.report(EVERYTHING, command)


def _report_names(names: list[str], command: Command, judge: Judge) -> None:
    if any(not name.strip(".*^$") for name in names):
        judge.report(EVERYTHING, command)
    elif broad := [name for name in names if _is_broad(name)]:
        judge.report(BROAD_NAME, command, f"every process that matches {shown(', '.join(broad))}")


def _is_broad(pattern: str) -> bool:
    for choice in pattern.lower().replace("\\|", "|").split("|"):
        name = choice.replace("[", "").replace("]", "").strip("^$.*() ").removesuffix(".exe")
        name = name.removeprefix("/usr/bin/").replace(" ", "-")
        if len(name) < 3 or name.rstrip("0123456789.") in _SHARED_NAMES:
            return True
    return False
