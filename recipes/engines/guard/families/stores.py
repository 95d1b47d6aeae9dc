"""Redis, MongoDB, queues, and the other stores that do not speak SQL."""

from __future__ import annotations

from recipes.engines.guard.families.databases import DROP, input_texts, is_expendable
from recipes.engines.guard.patterns import report_first
from recipes.engines.guard.rules import Rule
from recipes.engines.shell.arguments import Arguments
from recipes.engines.shell.call_patterns import Call

TYPE_CHECKING = False
if TYPE_CHECKING:
    from recipes.engines.guard.judge import Judge
    from recipes.engines.shell.command import Command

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
RULES = [FLUSH]

_TABLES = {
    FLUSH: """
        etcdctl del|rm --prefix|--from-key|--recursive
        consul kv delete -recurse
        kafka-topics* --delete
        kafka-delete-records*
        rpk topic delete
        rabbitmqctl reset|force_reset|purge_queue|delete_queue|delete_vhost
        rabbitmqadmin purge|delete
        celery purge
        nats stream|kv purge|rm|del
        influx delete
        influx bucket delete
    """,
    DROP: "mongorestore|mongoimport --drop !--dryRun",
}
_REDIS = "-h -p -a -n -u -s -r -i --user --pass --pattern --cacert --cert --key"
_MONGO = "--eval --host --port -u -p --username --password --authenticationDatabase --file -f"


def check(command: Command, judge: Judge) -> None:
    name = command.name
    if name.endswith("-cli") or "redis:cli" in command.args:
        _redis(command, judge)
    elif name in ("mongo", "mongosh"):
        arguments = Arguments(command.args, _MONGO)
        code = "\n".join(arguments.values("--eval") + input_texts(command))
        if code.strip() and not is_expendable(arguments.operands[:1], command):
            from recipes.engines.guard.families.inline_code import judge_code

            judge_code(code, "javascript", command, judge)
    elif name in ("nc", "ncat", "telnet"):
        verbs = [word.lower() for text in input_texts(command) for word in text.split()[:1]]
        if {"flush_all", "flushall", "flushdb"}.intersection(verbs):
            judge.report(FLUSH, command, "every key")
    elif name == "cypher-shell":
        code = " ".join(" ".join(command.args + input_texts(command)).upper().split())
        node = code.partition("MATCH (")[2].partition(")")[0]
        if f"MATCH ({node}) DETACH DELETE {node}" in code:
            judge.report(FLUSH, command, "every node")
    else:
        report_first(Call(command), judge, _TABLES)


def _redis(command: Command, judge: Judge) -> None:
    operands = Arguments(command.args, _REDIS, clusters=False).operands
    operands = operands[2:] if operands[:1] == ["call"] else operands  # --cluster call HOST ...
    lines = [operands] + [
        line.split() for text in input_texts(command) for line in text.split("\n")
    ]
    for verb, *rest in filter(None, lines):
        in_script = verb.upper() == "EVAL" and any(map(_empties_in_lua, rest[:1]))
        if in_script or verb.upper() in ("FLUSHALL", "FLUSHDB"):
            judge.report(FLUSH, command, "every key")
        elif verb.upper() == "SHUTDOWN" and "NOSAVE" in map(str.upper, rest):
            judge.report(FLUSH, command, "every change since the last save")
        elif verb.upper() in ("DEL", "UNLINK") and any(_is_every_key(k, command) for k in rest):
            judge.report(FLUSH, command, "every key")


def _empties_in_lua(script: str) -> bool:
    text = script.lower().replace('"', "'").replace(" ", "")
    return "('flush" in text or ("('del'" in text and "('keys','*')" in text)


def _is_every_key(word: str, command: Command) -> bool:
    sources = command.sources(word)
    pipeline = sources + [feeder for source in sources for feeder in source.upstream()]
    if any(step.name == "grep" for step in pipeline):
        return False
    return any(
        "*" in step.args or ("--scan" in step.args and not Call(step).has("--pattern"))
        for step in pipeline
        if step.name == command.name
    )
