"""Hands the destructive calls in inline code to the rules that judge their shell equivalents."""

from __future__ import annotations

from recipes.engines.effects.inline_effects import effects_of_file_call
from recipes.engines.guard.families import cloud, databases, downloads, http_requests
from recipes.engines.guard.families.database_rules import ALL_ROWS, DROP, FLUSH
from recipes.engines.guard.families.name_hints import is_throwaway
from recipes.engines.guard.files.policy import check_effects
from recipes.engines.shell.arguments import words
from recipes.engines.shell.inline.code_calls import CONNECTS, CodeCall, calls
from recipes.engines.shell.syntax import LimitError, ShellError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from recipes.engines.guard.judge import Judge
    from recipes.engines.guard.rules import Rule
    from recipes.engines.shell.command import Command
    from recipes.engines.shell.inline.tokens import Token

_RUN_SQL = words("""
    execute executescript exec query sql raw run prepare do $executeRawUnsafe $queryRawUnsafe
    $executeRaw $queryRaw
""")
_DOWNLOADS = ("urlopen", "requests", "httpx", "fetch", "HTTP")
_DROPS = words("dropDatabase drop_database drop_all drop_collection dropCollection drop_table")
_BY_FILTER = words("deleteMany delete_many updateMany update_many")
_ON_EVERY_RECORD = words("delete_all destroy_all update_all truncate")
_CLOUD_DELETES = words("""
    delete_bucket delete_table delete_stack delete_db_instance delete_db_cluster terminate_instances
""")


def judge_code(code: str, language: str, command: Command, judge: Judge) -> None:
    """Judge the code of a database's shell, whose processes the script does not list."""
    found = []
    for call in calls(code, language, command, []):
        judge.deadline.check()
        found.append(call)
        for process in call.processes():
            try:
                judge.check_as(process.code, command, process.cwd)
            except LimitError:
                raise
            except ShellError:  # the shell would refuse it too, or it is no shell line at all
                pass
    effects = [effect for call in found for effect in effects_of_file_call(call, command)]
    check_effects(effects, command, judge)
    judge_calls(found, command, judge)


def judge_calls(code_calls: list[CodeCall], command: Command, judge: Judge) -> None:
    """Judge what the calls do beyond files and processes: to databases, clouds and downloads."""
    in_scratch_database = False
    for call in code_calls:
        judge.deadline.check()
        if call.opened()[0] or effects_of_file_call(call, command):
            continue
        if call.name in ("exec", "eval") and _holds_download(call.group.items):
            judge.report(downloads.RUN, command)
        elif _sends_delete(call):
            for url in _first_argument(call):
                http_requests.check_request("DELETE", url, "", command, judge)
        elif call.name in CONNECTS:
            in_scratch_database = _opens_scratch_database(call, command, judge)
        elif not call.starts_process and not in_scratch_database:
            _judge_data(call, command, judge)


def _holds_download(items: list[Token]) -> bool:
    return any(item.text in _DOWNLOADS or _holds_download(item.items) for item in items)


def _sends_delete(call: CodeCall) -> bool:
    """Whether it is `requests.delete(url)`, `fetch(url, {method: "DELETE"})` or the like."""
    if call.name == "delete":
        return call.owners[-1:] in (["requests"], ["httpx"], ["axios"])
    if call.name not in ("fetch", "Request"):
        return False
    return "DELETE" in map(str.upper, call.values.value(call.option("method")))


def _first_argument(call: CodeCall) -> list[str]:
    """The values that the call's first argument may have."""
    arguments = call.arguments
    return arguments[0] if arguments else []


def _opens_scratch_database(call: CodeCall, command: Command, judge: Judge) -> bool:
    address = next(iter(_first_argument(call)), "")
    if named := call.option("dbname") or call.option("database") or call.option("db"):
        address = "".join(call.values.value(named))
    if address.startswith("sqlite:"):
        file = address.removeprefix("sqlite://").removeprefix("/")
        return not databases.holds_data(file, command, judge)
    if call.name.startswith("Database") or {"sqlite3", "duckdb"}.intersection(call.owners):
        return not databases.holds_data(address, command, judge)
    return is_throwaway(databases.database_name(address))


def _judge_data(call: CodeCall, command: Command, judge: Judge) -> None:
    if call.name in _RUN_SQL:
        databases.judge_sql(_first_argument(call), [], command, judge)
    elif rule := _data_rule(call):
        judge.report(rule, command, ".".join([*call.owners, call.name]) + "()")


def _data_rule(call: CodeCall) -> Rule | None:
    if call.name.lower() in ("flushall", "flushdb"):
        return FLUSH
    if _drops(call):
        return DROP
    if _has_empty_filter(call) or _takes_whole_model(call):
        return ALL_ROWS
    if call.name in _CLOUD_DELETES and not call.is_set("DryRun"):
        return cloud.DELETE
    return None


def _drops(call: CodeCall) -> bool:
    if call.name == "drop":
        return bool(call.owners) and not call.group.items
    if call.name == "runCommand":
        return bool(call.option("dropDatabase") or call.option("drop"))
    if call.name == "sync":
        return call.is_set("force") and "sequelize" in call.owners
    return call.name in _DROPS


def _has_empty_filter(call: CodeCall) -> bool:
    """Whether it is a call such as `deleteMany({})`."""
    takes_filter = call.name in _BY_FILTER or (call.name == "remove" and call.owners[:1] == ["db"])
    if not takes_filter:
        return False
    items = call.group.items
    return not items or (items[0].is_group("{") and not items[0].items)


def _takes_whole_model(call: CodeCall) -> bool:
    """Whether it is a call such as `User.objects.all().delete()` or `User.delete_all`."""
    owners = call.owners
    if call.name == "delete":
        return owners[-2:] == ["objects", "all"] or owners[-1:] == ["query"]
    if call.name not in _ON_EVERY_RECORD or not owners:
        return False
    return owners[0].istitle() and owners[1:] in ([], ["all"])
