"""Every rule's own examples, judged in the project that the rule reference describes."""

import pytest

from recipes.engines.guard.rule_catalog import all_rules

RULES = all_rules()


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.id)
def test_examples(rule, dirty):
    assert [command for command in rule.stops if rule.id not in dirty.rules(command)] == []
    assert {command: dirty.rules(command) for command in rule.passes if dirty.rules(command)} == {}


def test_rules_are_complete():
    assert len({rule.id for rule in RULES}) == len(RULES)
    for rule in RULES:
        family, _, name = rule.id.partition(".")
        assert family.isalpha() and name.replace("-", "").isalnum() and rule.id.islower()
        assert rule.harm.endswith(".") and rule.safer.endswith(".")
        assert (rule.stops and rule.passes) or rule.id == "guard.undecided"
