"""The rules that belong to no family: what the guard says when it cannot judge."""

from __future__ import annotations

from recipes.engines.guard.rules import DENY, Rule

SYNTAX_ERROR = Rule(
    "guard.syntax-error",
    harm="The shell would refuse this command, maybe after running its first lines.",
    safer="Fix the syntax, and run it again.",
    action=DENY,
    stops=["echo 'unclosed", "bash -c 'if true; then'"],
    passes=['echo "it\'s closed"', "echo $((1 << 2))"],
)
UNREADABLE = Rule(
    "guard.unreadable",
    harm="The guard could not parse the command, so nobody has checked what it does.",
    safer="Write it in plain bash, or put the script in a file and run that.",
    stops=["fish -c 'if test -d src; echo yes; end'"],
    passes=["fish -c 'echo yes'"],
)
TOO_BIG = Rule(
    "guard.too-big",
    harm="The command is past a limit of the guard, so nobody has checked what it does.",
    safer="Split it into smaller commands, and write large content with the Write tool.",
    stops=["a=x; for i in {1..30}; do a=$a$a; done"],
    passes=["for i in {1..5000}; do echo $i; done"],
)
UNDECIDED = Rule(
    "guard.undecided",
    harm="The guard could not find out what the command would lose.",
    safer="Check by hand (`git status`), or try again.",
)
FORK_BOMB = Rule(
    "shell.fork-bomb",
    harm="A function starts copies of itself without end, until the machine stalls.",
    safer="Use a loop with a fixed count.",
    action=DENY,
    stops=[":(){ :|:& };:", "bomb() { bomb | bomb & }; bomb"],
    passes=['walk() { for d in "$1"/*/; do [ -d "$d" ] && walk "$d"; done; }; walk docs'],
)

RULES = [SYNTAX_ERROR, UNREADABLE, TOO_BIG, UNDECIDED, FORK_BOMB]
