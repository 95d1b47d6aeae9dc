"""The rules about lost data that SQL clients, other stores, HTTP calls and inline code share."""

from __future__ import annotations

from recipes.engines.guard.rules import Rule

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
FLUSH = Rule(
    "database.flush",
    harm="Empties a store, a queue or an index, which may hold more than a cache.",
    safer="Delete the keys or documents that you mean, after listing them.",
    stops=[
        "redis-cli -n 2 flushdb async",
        "redis-cli --scan | xargs redis-cli del",
        "etcdctl del '' --prefix",
        "kafka-topics.sh --bootstrap-server broker:9092 --delete --topic orders",
        "curl -XDELETE localhost:9200/orders",
    ],
    passes=[
        "redis-cli DEL session:42",
        "redis-cli --scan --pattern 'cache:*' | xargs redis-cli del",
        "mongosh shop --eval 'db.orders.deleteMany({state: \"draft\"})'",
        "mongosh shop_test --eval 'db.dropDatabase()'",
        "curl -XDELETE localhost:9200/orders/_doc/7",
    ],
)
