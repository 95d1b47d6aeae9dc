"""HTTP requests that delete something."""

from __future__ import annotations

from recipes.engines.effects.irregular import download_addresses, download_arguments
from recipes.engines.guard.families import cloud, forges
from recipes.engines.guard.families.database_rules import FLUSH
from recipes.engines.guard.families.name_hints import is_throwaway
from recipes.engines.shell.call_patterns import fits
from recipes.engines.shell.unknown import shown

TYPE_CHECKING = False
if TYPE_CHECKING:
    from recipes.engines.guard.judge import Judge
    from recipes.engines.guard.rules import Rule
    from recipes.engines.shell.command import Command

RULES: list[Rule] = []

#: Elasticsearch, CouchDB, Qdrant and Meilisearch, by port or by name.
_STORES = "*:9200|*:9243|*:5984|*:6333|*:7700|*.es.io|*.es.amazonaws.com|*elastic*|*opensearch*"
_FORGES = "*git*|codeberg.org"
_CLOUD_APIS = (
    "api.cloudflare.com|api.digitalocean.com|api.hetzner.cloud|api.linode.com|api.heroku.com"
    "|api.vercel.com|api.netlify.com|api.supabase.com|api.render.com|management.azure.com"
    "|compute.googleapis.com|sqladmin.googleapis.com|cloudresourcemanager.googleapis.com"
)


def check(command: Command, judge: Judge) -> None:
    arguments = download_arguments(command)
    method = arguments.value("-X", "--request", "--method") or next(iter(arguments.operands), "")
    for url in download_addresses(command):
        host, *path = url.split("://", 1)[-1].partition("?")[0].rstrip("/").split("/")
        if path[-1:] == ["_delete_by_query"] and "match_all" in " ".join(command.args):
            _check_deletion(host, path[:1], command, judge)
        elif method.upper() == "DELETE":
            _check_deletion(host, path, command, judge)


def _check_deletion(host: str, path: list[str], command: Command, judge: Judge) -> None:
    is_repository = path[:-1] == ["api", "v4", "projects"] or path[-3:-2] == ["repos"]
    if is_repository and fits(_FORGES, host):
        judge.report(forges.DELETE, command, shown("/".join(path[-2:])))
    elif fits(_CLOUD_APIS, host) and path:
        judge.report(cloud.DELETE, command, shown(host))
    elif _is_whole_store(host, path) and not is_throwaway(path[-1]):
        judge.report(FLUSH, command, shown(path[-1]))


def _is_whole_store(host: str, path: list[str]) -> bool:
    """Whether the address is that of an index or a collection, and not of one document."""
    if not fits(_STORES, host.lower()):
        return path == ["_all"]
    return len(path) == 1 or (len(path) == 2 and path[0] in ("collections", "indexes"))
