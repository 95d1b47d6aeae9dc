"""Hands the destructive calls in inline code to the rules that judge their shell equivalents."""

from __future__ import annotations

from recipes.engines.effects.inline_effects import effects_of_file_call
from recipes.engines.guard.families import databases
from recipes.engines.guard.families.stores import FLUSH
from recipes.engines.guard.files.policy import check_effects
from recipes.engines.guard.patterns import is_throwaway
from recipes.engines.shell.arguments import words
from recipes.engines.shell.inline.code_calls import CodeCall, calls
from recipes.engines.shell.syntax import LimitError, ShellError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from recipes.engines.guard.judge import Judge
    from recipes.engines.guard.rules import Rule
    from recipes.engines.shell.command import Command
    from recipes.engines.shell.inline.tokens import Token

_RUN_SQL = words("""
    execute executescript exec query sql raw run prepare do $executeRawUnsafe $queryRawUnsafe
""")
_DOWNLOADS = ("urlopen", "requests", "httpx", "fetch", "HTTP")
_CONNECT = ("connect", "Database", "DatabaseSync", "create_engine", "getSiblingDB")
_DROPS = words("dropDatabase drop_database drop_all drop_collection dropCollection drop_table")
_BY_FILTER = words("deleteMany delete_many updateMany update_many")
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
    is_scratch = False  # whether the database that the code last opened is
    for call in code_calls:
        judge.deadline.check()
        if call.opened()[0] or effects_of_file_call(call, command):
            continue
        if call.name in ("exec", "eval") and _holds_download(call.group.items):
            from recipes.engines.guard.families.downloads import RUN

            judge.report(RUN, command)
        elif call.name in _CONNECT:
            is_scratch = _is_scratch_database(call, command, judge)
        elif call.starts_process:
            continue
        elif not is_scratch:
            _judge_data(call, command, judge)


def _holds_download(items: list[Token]) -> bool:
    return any(item.text in _DOWNLOADS or _holds_download(item.items) for item in items)


def _is_scratch_database(call: CodeCall, command: Command, judge: Judge) -> bool:
    address = "".join(text for argument in call.arguments[:1] for text in argument[:1])
    is_file = call.name.startswith("Database") or {"sqlite3", "duckdb"}.intersection(call.owners)
    if is_file or address.startswith("sqlite:"):
        file = address.removeprefix("sqlite://").removeprefix("/" * address.startswith("sqlite:"))
        return not databases.holds_data(file, command, judge)
    return is_throwaway(databases.database_name(address))


def _judge_data(call: CodeCall, command: Command, judge: Judge) -> None:
    if call.name in _RUN_SQL:
        databases.judge_sql([text for a in call.arguments[:1] for text in a], [], command, judge)
    elif rule := _data_rule(call):
        judge.report(rule, command, ".".join([*call.owners, call.name]) + "()")


def _data_rule(call: CodeCall) -> Rule | None:
    name, owners, items = call.name, call.owners, call.group.items
    has_no_filter = not items or (items[0].is_group("{") and not items[0].items)
    if name.lower() in ("flushall", "flushdb"):
        return FLUSH
    if name in _DROPS or (name == "drop" and owners and not items):
        return databases.DROP
    if name == "runCommand" and (call.option("dropDatabase") or call.option("drop")):
        return databases.DROP
    if name == "sync" and call.is_set("force") and "sequelize" in owners:
        return databases.DROP
    if has_no_filter and (name in _BY_FILTER or (name == "remove" and owners[:1] == ["db"])):
        return databases.ALL_ROWS
    if name == "delete" and (owners[-2:] == ["objects", "all"] or owners[-1:] == ["query"]):
        return databases.ALL_ROWS
    is_model = owners[1:] in ([], ["all"]) and "".join(owners[:1]).istitle()
    if name in ("delete_all", "destroy_all", "update_all", "truncate") and is_model:
        return databases.ALL_ROWS
    if name in _CLOUD_DELETES and not call.is_set("DryRun"):
        from recipes.engines.guard.families.cloud import DELETE

        return DELETE
    return None
