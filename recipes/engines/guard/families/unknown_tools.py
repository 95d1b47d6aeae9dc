"""Programs that no table covers, judged by their verbs and by the SQL that they are given."""

from __future__ import annotations

import os

from recipes.engines.guard.families.name_hints import is_throwaway, names_production
from recipes.engines.guard.families.verbs import destructive_verb, undoes_all_migrations
from recipes.engines.guard.rules import Rule
from recipes.engines.shell.arguments import words
from recipes.engines.shell.call_patterns import PatternCall

TYPE_CHECKING = False
if TYPE_CHECKING:
    from recipes.engines.guard.judge import Judge
    from recipes.engines.shell.command import Command

DESTRUCTIVE_VERB = Rule(
    "tools.destructive-verb",
    harm="Says that it deletes something. The guard does not know this tool, and cannot see what.",
    safer="List or describe it first, use the tool's dry run, and check that there is a backup.",
    stops=[
        "acmectl databases delete shop",
        "acmectl --profile eu destroy-cluster --name shop",
        "acmectl bucket rm uploads",
        "acmectl topics --delete --name orders",
    ],
    passes=[
        "acmectl databases list",
        "acmectl databases delete shop --dry-run",
        "acmectl databases delete shop_test",
        "acmectl cache purge",
        "acmectl issue create delete",
        "acmectl remove left-pad",
    ],
)
RULES = [DESTRUCTIVE_VERB]

_VERB_OPTIONS = ("--delete", "--delete-all", "--destroy", "--wipe", "--nuke", "--erase", "--drop")
#: Spellings that tools borrow from git and Docker Compose, with their meaning.
_BORROWED = """
    * reset --hard
    * down --volumes
"""
#: In any tool these take no value, so the word after one is an operand.
_USUAL_FLAGS = words("-y -f -q -v -r -rf -R --yes --force --quiet --verbose --debug --recursive")
_NAME_OPTIONS = "-n|-c|-d|--name|--database|--db|--project|--namespace|--topic|--bucket|--id"
#: In capitals, so that a sentence which starts with such a word is not taken for SQL.
_SQL_STARTS = ("DROP ", "TRUNCATE ", "DELETE FROM ", "UPDATE ", "ALTER TABLE ")
_MAX_MIGRATION_WORDS = 6
_SOURCE_ENDINGS = (".py", ".js", ".ts", ".tsx", ".jsx", ".rb", ".go", ".rs", ".sql", ".md", ".json")


def check(command: Command, judge: Judge) -> None:
    if command.wraps or command.is_fully_read or judge.has_reported(command):
        return
    call = PatternCall(command)
    if call.is_dry_run() or _is_stand_in(call):
        return
    operands = [word for word in _operands(command, call) if not _is_file(word, command)]
    if _says_it_deletes(call, operands) and not _is_for_tests(call):
        judge.report(DESTRUCTIVE_VERB, command)
    elif statements := _statements(command, operands):
        from recipes.engines.guard.families.databases import judge_sql

        judge_sql(statements, call.values("-d|-D|--database|--dbname"), command, judge)


def _is_stand_in(call: PatternCall) -> bool:
    """Whether it is aimed at an emulator, as `awslocal` is."""
    return call.command.name.endswith("local") or call.has("--local")


def _says_it_deletes(call: PatternCall, operands: list[str]) -> bool:
    scope = ["--all"] if call.has("--all") else []
    if destructive_verb(operands + scope) or call.find(_BORROWED) is not None:
        return True
    options = [name for name, _ in call.options if name in _VERB_OPTIONS]
    subcommand = [word for word in operands[:2] if word.isalpha()]
    if options and destructive_verb(["-".join(subcommand + options)]):
        return True
    return undoes_all_migrations(call.command.argv[:_MAX_MIGRATION_WORDS])


def _operands(command: Command, call: PatternCall) -> list[str]:
    """The operands, also those that directly follow a flag such as `--force`."""
    args = [argument for argument in command.args if argument not in _USUAL_FLAGS]
    if len(args) == len(command.args):
        return call.operands()
    return PatternCall(command.stand_in([command.name, *args])).operands()


def _is_file(word: str, command: Command) -> bool:
    """Whether the word names a file, as in `delete_user.py`, and so is no verb."""
    return word.endswith(_SOURCE_ENDINGS) or os.path.isfile(command.path(word) or "")


def _is_for_tests(call: PatternCall) -> bool:
    from recipes.engines.guard.families.database_choice import is_aimed_at_tests

    names = call.values(_NAME_OPTIONS)
    if names and all(map(is_throwaway, names)):
        return not names_production(call.command)
    return is_aimed_at_tests(call)


def _statements(command: Command, operands: list[str]) -> list[str]:
    """The arguments and input that are SQL, unless the subcommand only reads or records text."""
    if {"create", "add", "search", "format", "lint", "parse", "explain"}.intersection(operands[:2]):
        return []
    texts = list(command.args)
    if command.stdin and command.stdin.text:
        texts.append(command.stdin.text)
    return [text for text in texts if text.lstrip().startswith(_SQL_STARTS)]
