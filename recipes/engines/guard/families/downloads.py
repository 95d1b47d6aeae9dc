"""Downloads that are run unread, and HTTP requests that delete a whole store."""

from __future__ import annotations

from recipes.engines.guard.patterns import is_loopback, is_throwaway
from recipes.engines.guard.rules import Rule
from recipes.engines.shell.arguments import Arguments
from recipes.engines.shell.call_patterns import fits
from recipes.engines.shell.interpreters import Invocation, invocation_of
from recipes.engines.shell.unknown import OPEN, shown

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
_CURL = "-o -X -H -d -u -A -e -F -m -w -b -c -T -x --output --request --header --data --proto"
_RUNS_ITS_INPUT = ("exec(sys.stdin", "eval(sys.stdin", "eval(fs.readFileSync(0", "eval STDIN")
_CHECKERS = ("sha256sum", "sha512sum", "shasum", "gpg", "cosign", "minisign")
#: Elasticsearch, CouchDB, Qdrant and Meilisearch, by port or by name.
_STORES = "*:9200|*:9243|*:5984|*:6333|*:7700|*.es.io|*.es.amazonaws.com|*elastic*|*opensearch*"
_FORGES = "*git*|codeberg.org"
_CLOUD_APIS = (
    "api.cloudflare.com|api.digitalocean.com|api.hetzner.cloud|api.linode.com|api.heroku.com"
    "|api.vercel.com|api.netlify.com|api.supabase.com|api.render.com|management.azure.com"
    "|compute.googleapis.com|sqladmin.googleapis.com|cloudresourcemanager.googleapis.com"
)


def check(command: Command, judge: Judge) -> None:
    _check_deletion(command, judge)
    commands = command.script.commands
    # Each download looks as far as the next one, so every later command is looked at once.
    for at in range(command.index + 1, len(commands)):
        later = commands[at]
        if later.name in _DOWNLOADERS:
            break
        judge.deadline.check()
        addresses = [
            url
            for source in _code_sources(later, judge)
            if source.name in _DOWNLOADERS
            for url in _addresses(source)
        ]
        if remote := [url for url in addresses if not is_loopback(url)]:
            judge.report(RUN, later, shown(remote[0].partition("?")[0].rpartition("@")[2]))


def _code_sources(command: Command, judge: Judge) -> list[Command]:
    """The commands that supply the code which this one runs."""
    if (command.name == "su" and "-c" not in command.args) or command.argv == ["uv", "run", "-"]:
        return command.upstream()
    invocation = invocation_of(command)
    if invocation is None:
        # `sh -c "$(curl ...)"` and `eval` end in a command whose very name is the download.
        program = "".join(command.argv[:1])
        if program.startswith(OPEN):
            return _with_feeders(command.sources(program))
        return _savers(program, command, judge) if "/" in program else []
    if invocation.script:
        sources = _with_feeders(command.sources(invocation.script))
        return sources or _savers(invocation.script, command, judge)
    if invocation.code is None or _runs_its_input(invocation):
        return command.upstream()
    is_whole = invocation.language != "shell" and invocation.code.strip().startswith(OPEN)
    return _with_feeders(command.sources(invocation.code)) if is_whole else []


def _runs_its_input(invocation: Invocation) -> bool:
    return any(call in (invocation.code or "") for call in _RUNS_ITS_INPUT)


def _with_feeders(commands: list[Command]) -> list[Command]:
    return commands + [feeder for command in commands for feeder in command.upstream()]


def _savers(script: str, command: Command, judge: Judge) -> list[Command]:
    """The downloads that wrote this script earlier in the same line, with no checksum since."""
    path = command.path(script)
    found: list[Command] = []
    for earlier in command.script.commands[: command.index] if path else []:
        if earlier.name in _CHECKERS:
            found = []
        elif earlier.name in _DOWNLOADERS and path in map(earlier.path, _outputs(earlier)):
            found.append(earlier)
    return found


def _arguments(command: Command) -> Arguments:
    is_wget = command.name == "wget"
    return Arguments(command.args, "-O -P -o -U --output-document --method" if is_wget else _CURL)


def _addresses(command: Command) -> list[str]:
    arguments = _arguments(command)
    operands = arguments.operands + arguments.values("--url")
    return [word for word in operands if "://" in word] or operands


def _outputs(command: Command) -> list[str]:
    arguments = _arguments(command)
    is_wget = command.name == "wget"
    named = arguments.values(*(("-O", "--output-document") if is_wget else ("-o", "--output")))
    if not named and (is_wget or arguments.has("-O", "--remote-name")):
        named = [url.partition("?")[0].rpartition("/")[2] for url in _addresses(command)]
    return named + [redirect.target for redirect in command.redirects if redirect.writes]


def _check_deletion(command: Command, judge: Judge) -> None:
    arguments = _arguments(command)
    method = arguments.value("-X", "--request", "--method") or "".join(arguments.operands[:1])
    for url in _addresses(command):
        host, *path = url.split("://", 1)[-1].partition("?")[0].rstrip("/").split("/")
        if path[-1:] == ["_delete_by_query"] and "match_all" in " ".join(command.args):
            path, method = path[:1], "DELETE"
        if method.upper() != "DELETE":
            continue
        is_project = path[:-1] == ["api", "v4", "projects"]  # GitLab
        if (is_project or path[-3:-2] == ["repos"]) and fits(_FORGES, host):
            from recipes.engines.guard.families.forges import DELETE

            judge.report(DELETE, command, shown("/".join(path[-2:])))
        elif fits(_CLOUD_APIS, host) and path:
            from recipes.engines.guard.families import cloud

            judge.report(cloud.DELETE, command, shown(host))
        is_whole = len(path) == 1 or (len(path) == 2 and path[0] in ("collections", "indexes"))
        is_store = fits(_STORES, host.lower()) or path == ["_all"]
        if is_store and is_whole and not is_throwaway(path[-1]):
            from recipes.engines.guard.families.stores import FLUSH

            judge.report(FLUSH, command, shown(path[-1]))
