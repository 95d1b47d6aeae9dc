"""HTTP requests that delete something."""

from __future__ import annotations

from recipes.engines.effects.irregular import download_addresses, download_arguments
from recipes.engines.guard.families import cloud, forges
from recipes.engines.guard.families.database_rules import FLUSH
from recipes.engines.guard.families.name_hints import is_local_host, is_throwaway, shown_address
from recipes.engines.guard.families.target_files import read_start
from recipes.engines.guard.families.verbs import destructive_verb, is_light
from recipes.engines.guard.rules import Rule
from recipes.engines.shell.call_patterns import fits
from recipes.engines.shell.unknown import shown

TYPE_CHECKING = False
if TYPE_CHECKING:
    from recipes.engines.guard.judge import Judge
    from recipes.engines.shell.arguments import Arguments
    from recipes.engines.shell.command import Command

DELETE = Rule(
    "http.delete",
    harm="Asks a service on another machine to delete something. The guard cannot see what.",
    safer="Fetch the same address first to see what it is, and check that there is a backup.",
    stops=[
        "curl -X DELETE https://api.example.com/v1/volumes/7",
        "http DELETE api.example.com/v1/customers/7",
        "curl -X POST https://api.example.com/v1/projects/7/purge",
        'curl https://api.example.com/graphql -d \'{"query": "mutation { volumeDelete }"}\'',
    ],
    passes=[
        "curl -X DELETE localhost:3000/todos/1",
        "curl -X DELETE https://api.example.com/v1/cache/home",
        "curl -X DELETE https://api.example.com/v1/projects/e2e-42",
        'curl https://api.example.com/graphql -d \'{"query": "{ deletedVolumes { id } }"}\'',
    ],
)
RULES = [DELETE]

#: Elasticsearch, CouchDB, Qdrant and Meilisearch, by port or by name.
_STORES = "*:9200|*:9243|*:5984|*:6333|*:7700|*.es.io|*.es.amazonaws.com|*elastic*|*opensearch*"
_FORGES = "*git*|codeberg.org"
_CLOUD_APIS = (
    "api.cloudflare.com|api.digitalocean.com|api.hetzner.cloud|api.linode.com|api.heroku.com"
    "|api.vercel.com|api.netlify.com|api.supabase.com|api.render.com|management.azure.com"
    "|compute.googleapis.com|sqladmin.googleapis.com|cloudresourcemanager.googleapis.com"
)
_ECHO_SERVICES = ("httpbin.org", "postman-echo.com", "jsonplaceholder.typicode.com")
#: In a store's address these lead a whole collection, whose name comes next.
_COLLECTION_KINDS = ("collections", "indexes", "_data_stream", "_snapshot")
_HTTPIE = ("http", "https", "xh")
_BODY_OPTIONS = (
    *("-d", "--data", "--data-raw", "--data-binary", "--data-urlencode", "--json"),
    *("--post-data", "--body-data"),
)


def check(command: Command, judge: Judge) -> None:
    arguments = download_arguments(command)
    method = (arguments.value("-X", "--request", "--method") or "").upper()
    addresses = download_addresses(command)
    body = _body(arguments, command)
    if command.name in _HTTPIE:
        operands = list(arguments.operands)
        if operands and operands[0].upper() in ("GET", "POST", "PUT", "PATCH", "DELETE"):
            method = operands.pop(0).upper()
        addresses = operands[:1]
        body += " ".join(operands[1:])
    for url in addresses:
        check_request(method or ("POST" if body else "GET"), url, body, command, judge)


def _body(arguments: Arguments, command: Command) -> str:
    pieces = []
    for value in arguments.values(*_BODY_OPTIONS):
        if value == "@-":
            pieces.append((command.stdin and command.stdin.text) or "")
        elif value.startswith("@"):
            pieces.append(read_start(value[1:], command))
        else:
            pieces.append(value)
    return " ".join(pieces)


def check_request(method: str, url: str, body: str, command: Command, judge: Judge) -> None:
    """Judge one request that the command sends."""
    host, *path = url.split("://", 1)[-1].partition("?")[0].rstrip("/").split("/")
    if path[-1:] == ["_delete_by_query"] and "match_all" in body:
        _check_deletion(url, host, path[:1], command, judge)
    elif method == "DELETE":
        _check_deletion(url, host, path, command, judge)
    elif method != "GET" and _is_other_machine(host):
        if mutation := deleting_mutation(body):
            judge.report(DELETE, command, f"{mutation} at {shown_address(url)}")
        elif _ends_in_verb(path):
            judge.report(DELETE, command, shown_address(url))


def _check_deletion(url: str, host: str, path: list[str], command: Command, judge: Judge) -> None:
    is_repository = path[:-1] == ["api", "v4", "projects"] or path[-3:-2] == ["repos"]
    if is_repository and fits(_FORGES, host):
        judge.report(forges.DELETE, command, shown("/".join(path[-2:])))
    elif fits(_CLOUD_APIS, host) and path and not is_light(path):
        judge.report(cloud.DELETE, command, shown(host))
    elif _is_whole_store(host, path) and not is_throwaway(path[-1]):
        judge.report(FLUSH, command, shown(path[-1]))
    elif _is_other_machine(host) and not _is_routine(host, path, judge):
        judge.report(DELETE, command, shown_address(url))


def _is_other_machine(host: str) -> bool:
    return not is_local_host(host) and host not in _ECHO_SERVICES


def _is_whole_store(host: str, path: list[str]) -> bool:
    """Whether the address is that of an index or a collection, and not of one document."""
    if not path or not fits(_STORES, host.lower()):
        return path == ["_all"]
    if path[0] in _COLLECTION_KINDS:
        return path[0] == "_snapshot" or path[2:] in ([], ["documents"])
    return len(path) == 1


def _is_routine(host: str, path: list[str], judge: Judge) -> bool:
    """Whether what goes is a cache, a session, something named for tests or the like."""
    if fits(_FORGES, host) and forges.is_routine_deletion("/".join(path), judge):
        return True
    last_words = path[-2:]
    return is_light(last_words) or any(map(is_throwaway, last_words))


def _ends_in_verb(path: list[str]) -> bool:
    """Whether it is an address such as `/jobs/7/delete`, as forms and RPC services have."""
    if not path or is_light(path[-3:]) or any(map(is_throwaway, path[-2:])):
        return False
    return bool(destructive_verb(path[-1:]))


def deleting_mutation(body: str) -> str:
    """The first name in a GraphQL mutation that says that it deletes; or nothing."""
    _, is_mutation, selection = body.partition("mutation")
    if not is_mutation:
        return ""
    depth = 0
    name = ""
    for sign in selection.partition("{")[2].replace("\\n", " "):
        if depth == 0 and (sign.isalnum() or sign == "_"):
            name += sign
            continue
        if destructive_verb([name]):
            return name
        name = ""
        if sign in "({":
            depth += 1
        elif sign in ")}":
            depth -= 1
    return ""
