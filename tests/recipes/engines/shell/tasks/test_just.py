"""The recipes that just would run. Real just referees where it is installed."""

import pytest

JUSTFILE = """
set positional-arguments
import 'more.just'
mod db
stage := env_var_or_default("STAGE", "dev")
target := if stage == "prod" { "live" } else { "local" / stage }
export SHARED := 'shared'
alias r := reset

# The first one is the default.
@first:
    probe first $SHARED

reset name="shop" *flags: (stop name + "!") && first
    -probe reset {{name}} {{ flags }} \\
      {{target}}

[private]
stop what:
    @probe stop {{what}}

script arg:
    #!/usr/bin/env bash

    if [ "$1" = a ]; then
      probe script
    fi

[confirm]
asked:
    probe asked

[windows]
system:
    probe windows

[unix]
system:
    probe unix
"""


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("", ["first shared"]),
        ("r", ["stop shop!", "reset shop local/dev", "first shared"]),
        ("stage=prod reset x -v", ["stop x!", "reset x -v live", "first shared"]),
        ("--set target t --no-deps reset", ["reset shop t"]),
        ("stop a imported system", ["stop a", "imported", "unix"]),
        ("stop", []),
        ("script a", ["script"]),
        ("script b", []),
        ("asked", []),
        ("--yes asked", ["asked"]),
        ("db drop", ["module"]),
        ("db::drop", ["module"]),
        ("--dry-run reset", []),
    ],
)
def test_recipes(scripts, arguments, expected):
    scripts.write({"justfile": JUSTFILE, "more.just": "imported:\n  probe imported\n"})
    scripts.write({"db/mod.just": "drop:\n\tprobe module\n"})
    scripts.check(f"just {arguments}", expected, "just")
