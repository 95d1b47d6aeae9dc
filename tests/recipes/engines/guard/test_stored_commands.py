"""The guard's verdict on every stored command, so that each change of one is seen and meant.

After a change that is meant, run this file with HOOKBOOK_RECORD=1 and read the diff of the data.
"""

import os

import pytest

from tests.support import stored_commands


def judged_anew(case, project):
    """The case with today's verdict, and with `known_miss` if that goes against its label."""
    verdict = project.judge(case["command"])
    if case.get("depends_on_machine"):
        return case
    rules = sorted({finding.rule.id for finding in verdict.findings})
    new = {**case, "verdict": " ".join([verdict.action or "pass", *rules]), "known_miss": True}
    if bool(rules) == (case["expect"] == "stop"):
        del new["known_miss"]
    return new


@pytest.mark.parametrize("family", stored_commands.FAMILIES)
def test_each_verdict_is_the_recorded_one(family, clean, dirty):
    projects = {"clean": clean, "dirty": dirty}
    recorded = stored_commands.load(family)
    today = [judged_anew(case, projects[case["state"]]) for case in recorded]
    if os.environ.get("HOOKBOOK_RECORD"):
        stored_commands.save(family, today)
    assert [(old, new["verdict"]) for old, new in zip(recorded, today) if old != new] == []
