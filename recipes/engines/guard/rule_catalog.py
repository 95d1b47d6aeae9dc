"""Every rule, for the reference, the tests and checking config. This loads all the families."""

from __future__ import annotations

from recipes.engines.guard import core_rules
from recipes.engines.guard.families.table import FAMILIES
from recipes.engines.guard.judge import load_family
from recipes.engines.guard.rules import Rule


def rules_by_heading() -> dict[str, list[Rule]]:
    groups: dict[str, list[Rule]] = {}
    for module, (heading, _) in FAMILIES.items():
        groups.setdefault(heading, []).extend(load_family(module).RULES)
    groups["The shell and the guard itself"] = core_rules.RULES
    return {heading: list(dict.fromkeys(rules)) for heading, rules in groups.items() if rules}


def all_rules() -> list[Rule]:
    return list(dict.fromkeys(rule for rules in rules_by_heading().values() for rule in rules))
