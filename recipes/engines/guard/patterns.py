"""What the families share: reporting from a table, and what a name says about its data."""

from __future__ import annotations

from recipes.engines.shell.unknown import shown

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from recipes.engines.guard.judge import Judge
    from recipes.engines.guard.rules import Rule
    from recipes.engines.shell.call_patterns import Call
    from recipes.engines.shell.command import Command

_THROWAWAY = frozenset(["test", "tests", "testing", "testdb", "tmp", "temp", "scratch", "e2e"])
_PRODUCTION = frozenset(["prod", "production", "prd", "live"])


def report_first(call: Call, judge: Judge, tables: dict[Rule, str]) -> bool:
    """Report the first rule whose table matches, unless the call is only a rehearsal."""
    for rule, table in tables.items():
        rest = call.find(table)
        if rest is not None and not call.is_rehearsal():
            judge.report(rule, call.command, call.named(rest))
            return True
    return False


def name_parts(name: str) -> list[str]:
    """`shop_test-2` is shop, test and 2."""
    return "".join(c if c.isalnum() else " " for c in shown(name[:500]).lower()).split()


def is_production(names: Iterable[str]) -> bool:
    return any(not _PRODUCTION.isdisjoint(name_parts(name)) for name in names)


def is_throwaway(name: str) -> bool:
    """Whether the name says that a database, volume or the like is made for tests or for now."""
    parts = name_parts(name)
    return not _THROWAWAY.isdisjoint(parts) and _PRODUCTION.isdisjoint(parts)


def is_loopback(address: str) -> bool:
    """For a URL, or a host with or without a port."""
    host = address.split("://", 1)[-1].partition("/")[0].rpartition("@")[2]
    name = host.partition(":")[0]
    local = name in ("localhost", "127.0.0.1", "0.0.0.0") or name.endswith(".localhost")
    return local or host.startswith("[::1]")


def in_container(command: Command) -> bool:
    """There the system is an image's, and comes back with the next container."""
    return command.place is not None and command.place.kind != "host"


def names_production(command: Command) -> bool:
    return is_production([*command.args, *command.env.values()])
