"""What a shell script reaches with given arguments. Real bash referees."""

import pytest

DISPATCH = """#!/bin/bash
set -euo pipefail
HERE="$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)"
source "$HERE/lib.sh"
force=false
while [[ $# -gt 0 ]]; do
  case "$1" in
    -f|--force) force=true; shift ;;
    --name=*) name="${1#*=}"; shift ;;
    -h) usage ;;
    *) break ;;
  esac
done
case "${1:-status}" in
  status) probe status ;;
  reset)
    if [[ "$force" == true && -n "${name:-}" ]]; then wipe "$name"; else probe refused; fi ;;
  re*) probe other ;;
  *) usage ;;
esac
probe end
"""
LIBRARY = """
usage() { probe usage; exit 2; }
wipe() { local what=$1; [ "$what" = keep ] && return 0; probe wipe "$what"; }
unused() { probe unused; }
"""


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("", ["status", "end"]),
        ("reset", ["refused", "end"]),
        ("-f --name=shop reset", ["wipe shop", "end"]),
        ("-f --name=keep reset", ["end"]),
        ("restart", ["other", "end"]),
        ("-h reset", ["usage"]),
        ("nonsense", ["usage"]),
    ],
)
def test_arguments_pick_the_branch(scripts, arguments, expected):
    scripts.write({"tools/db.sh": DISPATCH, "tools/lib.sh": LIBRARY})
    scripts.check(f"tools/db.sh {arguments}", expected)


PROMPT = 'read -p "Sure? " a\n[[ $a =~ ^[Yy]$ ]] || exit 1\nprobe go'
GETOPTS = """
while getopts "nd:" o; do case $o in n) dry=1;; d) db=$OPTARG;; esac; done
shift $((OPTIND - 1))
[ -n "$dry" ] || probe "$db" "$@"
"""


@pytest.mark.parametrize(
    ("text", "line", "expected"),
    [
        (PROMPT, "bash x.sh", []),
        (PROMPT, "echo y | bash x.sh", ["go"]),
        (PROMPT, "yes | bash x.sh", ["go"]),
        (GETOPTS, "sh x.sh -d shop a", ["shop a"]),
        (GETOPTS, "sh x.sh -nd shop", []),
        ('[ "$RESET" = 1 ] && probe a; probe b', "sh x.sh", ["b"]),
        ('[ "$RESET" = 1 ] && probe a; probe b', "RESET=1 sh x.sh", ["a", "b"]),
        ('d=${1:?usage}; probe "$d"', "sh x.sh", []),
        ("for a; do [ $a = b ] && continue; probe $a; done", "sh x.sh a b c", ["a", "c"]),
        ('for a in "$@"; do probe $a; done', "sh x.sh", []),
        ("until [ $# = 0 ]; do probe $1; shift; done", "sh x.sh a b", ["a", "b"]),
        ("trap 'probe a' EXIT; trap 'probe b' INT; exit 0", "sh x.sh", ["a"]),
        ("false; probe a", "sh -e x.sh", []),
        ("ok() { return 1; }; if ok; then probe a; else probe b; fi", "sh x.sh", ["b"]),
        ("if [ -f marker ]; then probe a; fi; [ -f x.sh ] && probe b", "sh x.sh", ["b"]),
        ('a() { probe a; }; b() { probe b; }; "$@"', "sh x.sh b", ["b"]),
        ("a() { probe a; }", "source x.sh; a", ["a"]),
        ("(exit 1); probe a; (exit 1) || exit; probe b", "sh x.sh", ["a"]),
    ],
)
def test_control_flow(scripts, text, line, expected):
    scripts.write({"x.sh": text})
    scripts.check(line, expected)


def test_a_branch_that_an_unknown_value_picks_is_in_doubt(scripts):
    text = """
        if [ "$(hostname)" = ci ]; then probe a; d=x; else probe b; d=y; fi
        case $(uname) in Linux) probe c ;; esac
        if pgrep db; then probe d; fi
        [ -z "$DATABASE_URL" ] && exit 1
        probe $d
    """
    scripts.write({"x.sh": text})
    assert scripts.probes("sh x.sh") == ["d", "${d}"]
