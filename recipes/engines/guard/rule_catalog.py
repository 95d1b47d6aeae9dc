"""Every rule, for the reference, the tests and checking config. This loads all the families."""

from __future__ import annotations

from recipes.engines.guard import core_rules
from recipes.engines.guard.families.table import FAMILIES, load_family
from recipes.engines.guard.files import file_rules
from recipes.engines.guard.git import git_rules
from recipes.engines.guard.rules import Rule


def rules_by_heading() -> dict[str, list[Rule]]:
    """The rules in the order and under the headings of the rule reference."""
    groups = {"Files": list(file_rules.RULES), "Git": list(git_rules.RULES)}
    for family, (heading, _) in FAMILIES.items():
        groups.setdefault(heading, []).extend(load_family(family).RULES)
    groups["The shell and the guard itself"] = core_rules.RULES
    return groups


def all_rules() -> list[Rule]:
    return [rule for rules in rules_by_heading().values() for rule in rules]
