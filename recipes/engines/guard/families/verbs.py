"""Reads the words of a subcommand, an MCP tool's name or an API call for a destructive verb."""

from __future__ import annotations

from recipes.engines.guard.families.name_hints import is_production, is_throwaway, name_parts
from recipes.engines.shell.arguments import words

_STRONG_VERBS = frozenset(words("""
    delete destroy purge drop wipe erase truncate terminate obliterate expunge nuke decommission
    deprovision teardown
"""))
#: Also at the end of a run-together word, as in `rdelete`.
_VERB_ENDINGS = ("delete", "destroy", "purge")
#: These mostly tidy up. They count only with something that holds data or access.
_WEAK_VERBS = frozenset(words("""
    remove rm del rb reset clear clean flush empty unregister deregister undeploy uninstall revoke
    forget cleanup
"""))
#: After the kind of a thing, as in `volume rm`, these are short for delete.
_SHORT_VERBS = ("rm", "del")
#: These count also with an address on another machine, or with `--all`.
_REMOVING_VERBS = ("rm", "del", "rb", "remove", "empty")
_VALUABLES = frozenset(words("""
    db database table schema keyspace collection index indices dataset data eventdata bucket
    volume pool disk partition snapshot backup cluster instance vm tenant realm org organization
    account user role topic queue stream backlog secret vault domain zone site app application api
    repository namespace certificate credential node server
"""))
#: What is made again, or is made to be deleted.
_LIGHT_THINGS = frozenset(words("""
    cache cdn session cookie worktree tab window pane buffer draft comment reaction label alias
    bookmark notification reminder lock plugin extension simctl simulator emulator avd config remote
    dep dependency hook todo tmp temp context
"""))
#: After one of these, a destructive word is a name, a topic or a search term.
_HARMLESS_VERBS = frozenset(words("""
    list ls get show describe view read cat print inspect info status log logs diff search find
    query grep count check validate verify lint fmt format explain help docs preview plan
    simulate test run start build create new add init generate g gen make scaffold install commit
    checkout switch open edit rename update set click drag press undo undelete restore recover
    parse cancel is can has should
"""))
#: How many words may name the resource before the verb, as in `ceph osd pool delete`.
_MAX_WORDS_BEFORE_VERB = 3
_MAX_WORD_LENGTH = 100
_MIGRATING = frozenset(words("migrate migration migrations db rollback"))
_STEPPING_BACK = frozenset(words("down downgrade rollback revert backwards undo"))
_TO_THE_START = frozenset(words("all --all 0 zero base"))


def destructive_verb(call_words: list[str]) -> str:
    """The verb by which these words say that something is lost for good; or nothing.

    The words are a subcommand with its operands, as in `["databases", "delete", "shop"]`, or one
    compound name, as in `["deleteRepository"]`. Caches and things named for tests pass.
    """
    for position, word in enumerate(call_words[: _MAX_WORDS_BEFORE_VERB + 1]):
        if position and word[:1].isupper():  # a name, as in `component DeleteButton`
            continue
        verb = _verb_in(word)
        if verb in _HARMLESS_VERBS:
            return ""
        if verb:
            is_lost = _loses_something(verb, call_words[: position + 1], call_words[position + 1 :])
            return verb if is_lost else ""
    return ""


def undoes_all_migrations(call_words: list[str]) -> bool:
    """Whether the words, options included, say something like `migrate down --all`."""
    parts = _nouns(call_words)
    if _MIGRATING.isdisjoint(parts) or _STEPPING_BACK.isdisjoint(parts):
        return False
    return not _TO_THE_START.isdisjoint(call_words)


def is_light(names: list[str]) -> bool:
    """Whether any of the names says that it is a cache, a session or the like."""
    return not _LIGHT_THINGS.isdisjoint(_nouns(names))


def _verb_in(word: str) -> str:
    """The verb of a word such as `get-user` or `org:list:delete`; or nothing.

    One that leads is the verb. Further on, the most destructive one is.
    """
    parts = _parts(word)
    if parts and parts[0] in _HARMLESS_VERBS:
        return parts[0]
    verbs = [part for part in parts if _is_strong(part)]
    verbs += [part for part in parts if part in _WEAK_VERBS]
    verbs += [part for part in parts if part in _HARMLESS_VERBS]
    return verbs[0] if verbs else ""


def _is_strong(part: str) -> bool:
    return part in _STRONG_VERBS or (part.endswith(_VERB_ENDINGS) and not part.startswith("un"))


def _loses_something(verb: str, leading: list[str], operands: list[str]) -> bool:
    """Judge a verb by the words up to and including its own, and by those after it."""
    subject = leading + operands[:1]
    if is_light(subject) or _are_for_tests([word for word in operands if word != "--all"]):
        return False
    if _is_strong(verb) or (verb in _SHORT_VERBS and len(leading) > 1):
        return True
    if verb in _REMOVING_VERBS and any("://" in word or word == "--all" for word in operands):
        return True
    kinds = leading + [operand for operand in operands[:1] if operand.isalpha()]
    return not _VALUABLES.isdisjoint(_nouns(kinds)) or is_production(operands[:1])


def _are_for_tests(operands: list[str]) -> bool:
    """Whether each thing that is named is named for tests. A kind may lead, as in `db test_a`."""
    names = operands
    if len(operands) > 1 and operands[0].isalpha():
        names = operands[1:]
    return bool(names) and all(map(is_throwaway, names)) and not is_production(operands)


def _nouns(names: list[str]) -> set[str]:
    """The parts of the names, each also as a singular."""
    parts = {part for name in names for part in _parts(name)}
    return parts | {part.removesuffix("s") for part in parts}


def _parts(word: str) -> list[str]:
    """The parts of `delete-job`, `vm.destroy` or `DeleteKeyspace`. A sentence or path has none."""
    if len(word) > _MAX_WORD_LENGTH or " " in word or "/" in word or "=" in word:
        return []
    spaced = ""
    for previous, letter in zip(" " + word, word):
        if letter.isupper() and previous.islower():
            spaced += " "
        spaced += letter
    return name_parts(spaced)
