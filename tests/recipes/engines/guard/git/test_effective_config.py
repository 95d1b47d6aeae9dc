"""Settings that make a mild git command destructive."""

import pytest


@pytest.mark.parametrize(
    "settings, command, rule",
    [
        ({"clean.requireForce": "false"}, "git clean -d", "git.clean"),
        ({"remote.origin.mirror": "true"}, "git push", "git.force-push"),
        ({"remote.origin.push": "+refs/heads/*:refs/heads/*"}, "git push", "git.force-push"),
        ({"remote.origin.push": "feature:main"}, "git push -f origin feature", "git.force-push"),
        ({"push.default": "matching"}, "git push -f", "git.force-push"),
        (
            {"push.default": "upstream", "branch.feature.merge": "refs/heads/main"},
            "git push -f origin feature",
            "git.force-push",
        ),
        ({"gc.pruneExpire": "now"}, "git gc", "git.prune-history"),
    ],
)
def test_a_setting_counts_from_a_file_an_option_or_an_earlier_step(
    example, settings, command, rule
):
    example.write({"notes.txt": "mine\n"})
    assert example.rules(command) == []
    options = "".join(f" -c '{key}={value}'" for key, value in settings.items())
    assert example.rules(command.replace("git", "git" + options)) == [rule]
    steps = "".join(f"git config {key} '{value}'; " for key, value in settings.items())
    assert example.rules(steps + command) == [rule]
    for key, value in settings.items():
        example.git("config", key, value)
    assert example.rules(command) == [rule]
