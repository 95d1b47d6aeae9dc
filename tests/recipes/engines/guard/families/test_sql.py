"""Reading SQL. Real SQLite, in memory, is the referee."""

import sqlite3

import pytest

from recipes.engines.guard.families import sql


@pytest.mark.parametrize(
    "text",
    [
        "DELETE FROM t",
        "delete from t where 1 = 1 returning a",
        "DELETE FROM t WHERE a = 1",
        "DELETE FROM t -- WHERE a = 1",
        "DELETE FROM t /* all */ WHERE a IN (SELECT min(a) FROM t)",
        "UPDATE t SET a = (SELECT 7 WHERE 1)",
        "WITH x AS (SELECT 1 WHERE 1) DELETE FROM t",
        "INSERT INTO t VALUES (3, 'it''s; DROP TABLE t')",
        'SELECT 1 AS "; DROP TABLE t"',
        "SELECT '\\'; DROP TABLE [t]",
        "BEGIN; DROP TABLE t; ROLLBACK",
        "BEGIN; DELETE FROM t; COMMIT; BEGIN; ROLLBACK",
        "EXPLAIN DELETE FROM t",
        "CREATE TABLE u (a); DROP TABLE u",
        "CREATE TABLE IF NOT EXISTS t (a); DROP TABLE t",
        "CREATE TABLE u AS SELECT * FROM t; DROP TABLE t; ALTER TABLE u RENAME TO t",
    ],
)
def test_sqlite_agrees_on_what_loses_every_row(text):
    database = sqlite3.connect(":memory:", isolation_level=None)
    database.executescript("CREATE TABLE t (a, b); INSERT INTO t VALUES (1, 1), (2, 2);" + text)
    exists = database.execute("SELECT 1 FROM sqlite_master WHERE name = 't'").fetchall()
    kept = exists and database.execute("SELECT 1 FROM t WHERE a IN (1, 2)").fetchall()
    database.close()
    assert bool(sql.losses(text)) == (not kept)


def test_sql_files_are_read_and_a_missing_database_has_nothing_to_lose(example):
    example.write({"wipe.sql": "\ufeffTRUNCATE orders;\r\n", "look.sql": "SELECT 1;\n"})
    for command in ("psql -f {}", "mysql shop < {}", "cat {} | psql", "ssh db psql < {}"):
        assert example.rules(command.format("wipe.sql")) == ["database.all-rows"]
        assert example.rules(command.format("look.sql")) == []
    assert example.rules("sqlite3 new.db 'DROP TABLE IF EXISTS t'") == []
