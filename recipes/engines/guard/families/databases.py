"""SQL clients, and the programs that drop or restore a database."""

from __future__ import annotations

import os

from recipes.engines.guard.patterns import is_production, is_throwaway
from recipes.engines.guard.rules import Rule, listing
from recipes.engines.shell.arguments import Arguments, words
from recipes.engines.shell.call_patterns import Call
from recipes.engines.shell.unknown import is_known, shown

TYPE_CHECKING = False
if TYPE_CHECKING:
    from recipes.engines.guard.judge import Judge
    from recipes.engines.shell.command import Command

DROP = Rule(
    "database.drop",
    harm="Drops a database, a table, a column or a collection, with its data.",
    safer="Dump it first, or rename it and drop it once nothing is missed.",
    stops=[
        "psql \"$DATABASE_URL\" -c 'drop schema public cascade'",
        "echo 'DROP TABLE orders;' | mysql shop",
        "psql shop <<'SQL'\nALTER TABLE users DROP COLUMN email;\nSQL",
        "mongosh shop --eval 'db.getCollection(\"orders\").drop()'",
        "dropdb shop",
        "pg_restore --clean -d shop old.dump",
        "npx wrangler d1 execute shop --remote --command 'DROP TABLE users'",
    ],
    passes=[
        "dropdb --if-exists shop_test",
        "psql shop -c 'DROP INDEX orders_by_day'",
        "psql shop -c 'CREATE TEMP TABLE t (x int); DROP TABLE t'",
        "psql shop -c '-- DROP TABLE orders'",
        "sqlite3 /tmp/try.db 'DROP TABLE orders'",
    ],
)
ALL_ROWS = Rule(
    "database.all-rows",
    harm="Deletes or overwrites every row of a table, or every document of a collection.",
    safer="Add a condition, and count what it matches first.",
    stops=[
        "psql shop -c \"UPDATE users SET role = 'admin'\"",
        "mariadb shop -e 'delete from orders where 1=1'",
        "sqlite3 ~/Documents/ledger.db 'DELETE FROM entries'",
    ],
    passes=[
        "psql shop -c 'DELETE FROM orders WHERE id = 7'",
        "psql shop -c 'BEGIN; DELETE FROM orders; ROLLBACK'",
        "psql -d shop_test -c 'TRUNCATE orders'",
    ],
)
RULES = [DROP, ALL_ROWS]

MAX_FILE_BYTES = 1 << 20
_POSTGRES = "-c -f -d -h -p -U -v -o -P -F --command --file --dbname --host --port --username"
_MYSQL = "-e -D -h -P -u -S --execute --database --host --port --user --socket"
#: program -> (options with a value, those that hold SQL, those that name a file of SQL)
_CLIENTS = {
    "psql": (_POSTGRES, "-c --command", "-f --file"),
    "mysql": (_MYSQL, "-e --execute", ""),
    "sqlcmd": ("-Q -q -i -S -d -U -P", "-Q -q", "-i"),
    "clickhouse": ("-q -d -h --query --database --queries-file", "-q --query", "--queries-file"),
    "cqlsh": ("-e -f -k -u -p --execute --file", "-e --execute", "-f --file"),
    "snowsql": ("-q -f -d --query --filename", "-q --query", "-f --filename"),
}
_ALIASES = {"pgcli": "psql", "usql": "psql", "mariadb": "mysql", "mycli": "mysql"}
_ALIASES |= {"clickhouse-client": "clickhouse", "snow": "snowsql", "mysqlsh": "mysql"}
_ALIASES |= dict.fromkeys(words("cockroach trino presto hive beeline spark-sql sqlplus"), "cqlsh")
_ON_FILES = ("sqlite3", "sqlite", "duckdb", "litecli")
#: Tools that are SQL clients only after these words. Any later word may be SQL.
_SUBCOMMANDS = """
    wrangler d1 execute --remote
    turso db shell
    bq query
    gcloud ... sql connect
    gcloud ... spanner databases
    aws athena|rds-data|redshift-data start-query-execution|execute-statement
    railway connect
    pscale shell
    heroku pg:psql|psql
    fly|flyctl postgres|pg connect
    prisma db execute
    supabase|wp db query
    manage.py dbshell
    rails dbconsole|db
    drush sql-query|sql:query|sqlq
    console dbal:run-sql|doctrine:query:sql
"""
#: What these print drops each table before it fills it.
_DROPPING_DUMPS = (
    "pg_dump|pg_dumpall -c|--clean\n"
    "mysqldump|mariadb-dump !--skip-add-drop-table !-t !--no-create-info"
)
_DROPPERS = """
    dropdb|dropuser
    mysqladmin|mariadb-admin drop
    pg_restore -c|--clean -d|--dbname
    pg_dropcluster|pg_resetwal !-n
    sqlite-utils drop-table
"""


def check(command: Command, judge: Judge) -> None:
    call, name = Call(command), _ALIASES.get(command.name, command.name)
    if call.is_rehearsal():
        return
    if name in _ON_FILES:
        arguments = Arguments(command.args, "-cmd -c -s -init -separator -e", clusters=False)
        file, *texts = arguments.operands or [":memory:"]
        if not arguments.has("-readonly", "--readonly") and holds_data(file, command, judge):
            texts += arguments.values("-cmd", "-c", "-s", "-e")
            judge_sql(texts + input_texts(command), [], command, judge)
    elif name in _CLIENTS:
        valued, inline, from_file = _CLIENTS[name]
        args = [a for a in command.args if not (name == "mysql" and a.startswith("-p"))]
        arguments = Arguments(args, valued)
        texts = arguments.values(*inline.split()) + input_texts(command)
        texts += [read_file(file, command) for file in arguments.values(*from_file.split())]
        names = arguments.values("-d", "-D", "--dbname", "--database") or arguments.operands[:1]
        names = names or [command.env.get("PGDATABASE", "")]
        judge_sql(texts, names, command, judge, mysql=name == "mysql")
    elif (rest := call.find(_SUBCOMMANDS)) is not None:
        texts = [
            *rest,
            *call.values("--command|-c|--sql|--ddl|--query-string"),
            *input_texts(command),
        ]
        texts += [read_file(file, command) for file in call.values("--file")]
        judge_sql(texts, [], command, judge)
    elif (rest := call.find(_DROPPERS)) is not None:
        values = set(call.values("-h|-p|-U|-u|--host|--port|--username|--user"))
        names = call.values("-d|--dbname") or [word for word in rest if word not in values]
        if not is_expendable(names, command):
            judge.report(DROP, command, ", ".join(map(database_name, names)))


def judge_sql(
    texts: list[str], databases: list[str], command: Command, judge: Judge, mysql: bool = False
) -> None:
    text = ";\n".join(texts)
    if "\\gexec" in text:  # psql runs what the query returns
        text = ";\n".join([text, *text.split("'")[1::2]])
    if not any(verb in text.lower() for verb in ("drop", "truncate", "delete", "update")):
        return
    from recipes.engines.guard.families import sql

    found: dict[Rule, list[str]] = {}
    for loss in sql.losses(text, mysql):
        is_own = loss.text.startswith("DROP DATABASE")  # whichever one the client is connected to
        connected = loss.database or "".join(databases[-1:])
        holders = [name.rpartition(".")[0] if mysql else "" for name in loss.names or [""]]
        if is_expendable(loss.names if is_own else [h or connected for h in holders], command):
            continue
        if not (loss.names and all(name.startswith(("tmp_", "temp_")) for name in loss.names)):
            found.setdefault(DROP if loss.kind == sql.DROPS else ALL_ROWS, []).append(loss.text)
    for rule, lost in found.items():
        judge.report(rule, command, listing(lost))


def database_name(address: str) -> str:
    """Without the rest of a URL, which may hold a password."""
    return shown(address).partition("?")[0].rpartition("/")[2].rpartition("@")[2]


def is_expendable(databases: list[str], command: Command) -> bool:
    names = [database_name(address) for address in databases]
    hosts = [argument for argument in command.args if " " not in argument]
    return bool(names) and all(map(is_throwaway, names)) and not is_production(hosts)


def holds_data(file: str, command: Command, judge: Judge) -> bool:
    """For a database that is one file."""
    file = file.removeprefix("file:").partition("?")[0]
    if file in (":memory:", "") or is_throwaway(os.path.basename(file)):
        return False
    path = command.path(file)
    if path is None or not is_known(path):
        return True
    return os.path.exists(path) and not judge.is_disposable(file, command)


def input_texts(command: Command) -> list[str]:
    """What the command reads on standard input, as far as that can be told."""
    stdin = command.stdin
    if stdin is None or stdin.text is not None:
        return [stdin.text or ""] if stdin else []
    # The shell that opens the file is outside any ssh or container around the client.
    outermost = [command, *command.wrappers()]
    opener = next((c for c in outermost if any(not r.writes for r in c.redirects)), command)
    texts = [read_file(stdin.file, opener)] if stdin.file else []
    for feeder in stdin.commands[:20]:
        if {"sqlflush", "sqlclear"}.intersection(feeder.args):
            texts.append("TRUNCATE")
        elif Call(feeder).find(_DROPPING_DUMPS) is not None:
            texts.append("DROP TABLE")
        elif feeder.name == command.name:  # a query that writes statements for the next one
            texts += [piece for argument in feeder.args for piece in argument.split("'")[1::2]]
        elif feeder.name == "cat":
            texts += [read_file(file, feeder) for file in Arguments(feeder.args).operands[:20]]
    return texts


def read_file(file: str, command: Command) -> str:
    """The start of a script that the command runs; nothing if it cannot be read."""
    path = command.path(file) or ""
    if path in command.script.files:
        return command.script.files[path]
    if not os.path.isfile(path):
        return ""
    try:
        with open(path, "rb") as opened:
            start = opened.read(MAX_FILE_BYTES)
    except OSError:
        return ""
    # A statement that the limit cuts short could seem to lack its WHERE.
    whole = start if len(start) < MAX_FILE_BYTES else start.rpartition(b";")[0]
    return whole.decode("utf-8-sig", "replace")
