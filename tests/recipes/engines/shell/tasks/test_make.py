"""The recipes that make would run. Real make referees."""

import os

import pytest

MAKEFILE = r"""
include settings.mk
-include missing.mk
NAME ?= shop
DB := $(NAME)_$(STAGE)  # a comment
LATE = $(LATER)
LATER = late
LIST = a.c b.c
LIST += c.c
export SHARED = shared
define twice
probe $(1)
probe $(1) again
endef

.PHONY: all clean reset
all: build ; @probe all
build:
	@probe build $(LATE) $(LIST:.c=.o) $(PROBE_FLAGS)
clean::
	-probe one \
	line
clean::
	probe $@ $$SHARED
reset: STAGE = inner
reset: clean guard-NAME
ifeq ($(STAGE),prod)
	probe never
else ifdef FORCE
	probe forced
else
	probe reset $(DB) $(STAGE)
endif
guard-%:
	@test -n "$($*)" || exit 1
confirmed: guard-CONFIRM
	probe confirmed
called:
	$(call twice,$(addprefix x/,$(firstword $(LIST))))
	$(foreach n,1 2,probe $(n);)
refused:
	probe early
	$(if $(SURE),,$(error set SURE))
nested:
	$(MAKE) -C sub go
made.txt: source.txt
	probe made $<
"""


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("", ["build late a.o b.o c.o", "all"]),
        ("reset", ["one line", "clean shared", "reset shop_dev inner"]),
        ("reset NAME=x FORCE=1", ["one line", "clean shared", "forced"]),
        ("confirmed", []),
        ("confirmed CONFIRM=1", ["confirmed"]),
        ("called", ["x/a.c", "x/a.c again", "1", "2"]),
        ("refused", []),
        ("refused SURE=1", ["early"]),
        ("nested WHO=me", ["sub me"]),
        ("-C sub", ["sub nobody"]),
        ("-j 1 -f sub/Makefile go", ["sub nobody"]),
        ("made.txt", []),
        ("-B made.txt", ["made source.txt"]),
        ("missing", []),
    ],
)
def test_goals(scripts, arguments, expected):
    scripts.write({"Makefile": MAKEFILE, "settings.mk": "STAGE = dev\n", "source.txt": ""})
    scripts.write({"sub/Makefile": "WHO = nobody\ngo:\n\tprobe sub $(WHO)\n", "made.txt": ""})
    os.utime(scripts.root / "source.txt", (1, 1))
    scripts.check(f"make -s {arguments}", expected, "make")


def test_a_dry_run_runs_nothing(scripts):
    scripts.write({"Makefile": "a:\n\tprobe a\n"})
    assert scripts.probes("make -n a; make --dry-run") == []


def test_what_cannot_be_told_stays_unknown(scripts):
    text = (
        "DIR = out\nifeq ($(shell uname),Darwin)\nDIR = mac\nendif\n"
        "a:\n\tprobe $(DIR) $(UNSET)/x $(shell echo y)\n"
        "ifeq ($(shell uname),Linux)\n\tprobe linux\nendif\n"
    )
    scripts.write({"Makefile": text})
    assert scripts.probes("make") == ["${make} ${UNSET}/x y"]


def test_a_line_has_its_own_number(scripts):
    scripts.write({"Makefile": "A = 1 \\\n 2\n\na:\n\ttrue \\\n\t&& probe a\n\tprobe b\n"})
    assert [command.location.line for command in scripts.probe_commands("make")] == [6, 7]
