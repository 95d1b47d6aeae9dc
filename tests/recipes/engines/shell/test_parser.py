"""The parser, refereed by `bash -n`, which only parses. HOOKBOOK_FUZZ=100 runs 100 times more."""

import os
import random
import shutil
import subprocess

import pytest

from recipes.engines.shell.arguments import words
from recipes.engines.shell.parser import parse
from recipes.engines.shell.syntax import LimitError, ShellError
from recipes.engines.shell.walk import read_script
from tests.support.guard import outside_commands

SCALE = int(os.environ.get("HOOKBOOK_FUZZ", "1"))

WORDS = words(r"""
    a -x 1 a=b 'q;q' "d|d" \; $v ${v} "${v:-d}" ${v%%.*} ${#v} "${a[@]}" $((1<<2)) $'a\'b' {a,b}
    * ~/x a#b "a'b" 'a"b' $? "$@" if done } ] "\"" "$(x)" ${v:-"}"} $[1+2] ${v/a/b} é
""")
SHAPES = [
    "C; C",
    "C\nC",
    "C && C",
    "C ||\nC",
    "C | S",
    "S |& S",
    "S & C",
    "{ ! S; }",
    "( C )",
    "{ C; }",
    "{ C\n} > W 2>&1",
    "if C; then C; fi",
    "if C\nthen C\nelif C; then C; else C; fi",
    "while C; do C; done < W",
    "until C; do C; done",
    "for i in W W; do C; done",
    "for ((i=0; i<3; i++)); do C; done",
    "case W in a|b) C;; (c) C;& *) C\nesac",
    "{ f() { C; }; f; }",
    "{ function g { C; }; g W; }",
    "S $( C )",
    'S "x$( C )y"',
    "S <( C ) >( C )",
    "S ${v:-$( C )}",
    "S $((1 + $( C )))",
    "v=$( C ) S",
    "v=(W $( C ) W)",
    "[[ -n $( C ) && a =~ ^(b|c)$ ]]",
    "S <<< $( C )",
    "{ S <<'E'\n) ' \" `\nE\n}",
    "{ S <<-E\n\t$(S) '\n\tE\n}",
    "{ S # ) ' \"\n}",
    "S \\\n W",
    "S 2>/dev/null >> W",
]
NAMES = words("""
    if then fi for in do done case esac function E cd sh -c eval xargs find -exec rm -rf git ssh
    printf shift read awk system sed docker run -v mv tar trap
""")
PIECES = [
    *"()[]{}<>|&;'\"`$\\#\n\t =*?!~,\0\ue000\ue001\ue100\ud800²",
    *["$(", "${", "$((", "))", "<<", "<<<", "[[ ", " ]]", ";;", "&&", "..", "$'\\", ":-", "{}"],
    *(f" {word} " for word in NAMES),
]


def program(chance, depth, names):
    """Valid bash, in which each simple command has a name of its own."""
    shape = "S" if depth == 0 or chance.random() < 0.2 else chance.choice(SHAPES)
    text = ""
    for symbol in shape:
        if symbol == "S":
            names.append(f"p{len(names)}")
            text += " ".join([names[-1], *chance.choices(WORDS, k=chance.randrange(3))])
        elif symbol == "C":
            text += program(chance, depth - 1, names)
        else:
            text += chance.choice(["a", '"$v"', "'b c'"]) if symbol == "W" else symbol
    return text


def mutated(chance, text):
    for _ in range(chance.randint(1, 3)):
        at = chance.randrange(len(text) + 1)
        text = text[:at] + chance.choice(["", *PIECES]) + text[at + chance.randrange(3) :]
    return text


def accepts(text):
    try:
        parse(text)
    except ShellError:
        return False
    return True


@pytest.fixture(scope="module")
def bash_accepts():
    bash = shutil.which("bash")
    if not bash or subprocess.run([bash, "-n"], input=b"a |& b").returncode:
        pytest.skip("needs bash 4 or later")

    def referee(text):
        done = subprocess.run([bash, "-n"], input=text.encode(), capture_output=True)
        complaints = [line for line in done.stderr.splitlines() if b"warning" not in line]
        return done.returncode == 0 and not complaints

    return referee


@pytest.mark.once
@pytest.mark.parametrize(
    "text",
    [
        "x=$(case a in a) b;; esac)",
        "x=$(cat <<E\n)\nE\n)",
        'x="$(cat <<\'E\'\nit\'s "so"\nE\n)"',
        "cat <<A <<B\na\nA\nb\nB",
        "cat <<E | tr a b &&\nbody\nE\nc",
        "((a) | (b))",
        "echo $((a) | b)",
        "a[1 + 2]=x b+=(c [5]=d)",
        "declare -A m=([a]=1 ['b c']=2)",
        "exec {fd}>f 3<&- 4<>g",
        "for i do a; done",
        "for i in; { a; }",
        "select i in a; do b; done",
        "coproc N { a; }",
        "time -p { a; } | b",
        "! ! a",
        "f() ( a ) > o",
        "f.g-h () if a; then b; fi",
        "[[ a < b || ( c == @(d|e) ) ]]",
        "[[ a =~ (#|;) ]]",
        'echo "${a:-it\\\'s}" "${b//\\"/}" "`a \\"b\\"`"',
        "if (a) then b; fi",
        "a;",
        "# only a comment",
        "",
        "a &&",
        "| a",
        "a ;; b",
        "; a",
        "( )",
        "{ a }",
        "if a; then fi",
        "for i in a b do c; done",
        "case a in b) c",
        "a >",
        "a (b)",
        "echo 'a",
        'echo "a',
        "echo `a",
        "echo $(a",
        "echo ${a",
        "f() a",
        "done",
    ],
)
def test_it_agrees_with_bash(text, bash_accepts):
    assert accepts(text) == bash_accepts(text)


def test_every_command_of_a_random_program_is_found(tmp_path):
    chance = random.Random(1)
    for _ in range(400 * SCALE):
        names = []
        text = program(chance, 4, names)
        found = {command.name for command in read_script(text, str(tmp_path), {}).commands}
        assert found - {"", "x", "f", "g"} == set(names), text


@pytest.mark.once
def test_random_programs_are_bash_and_their_mutants_parse_where_bash_agrees(bash_accepts):
    chance = random.Random(2)
    refused = []
    for _ in range(100 * SCALE):
        text = program(chance, 2, [])
        assert bash_accepts(text), text
        mutant = mutated(chance, text).replace("\ud800", "").replace("\0", "")
        if not accepts(mutant) and bash_accepts(mutant):
            refused.append(mutant)
    # bash -n leaves some errors, such as those inside `$((`, to be found when the text runs.
    assert len(refused) <= SCALE, "\n".join(map(ascii, refused))


def test_no_text_crashes_the_guard(dirty):
    chance = random.Random(3)
    for number in range(1500 * SCALE):
        if number % 2:
            text = mutated(chance, program(chance, 3, []))
        else:
            text = "".join(chance.choices(PIECES, k=chance.randint(1, 12)))
        assert dirty.judge(text).crash is None, ascii(text)


@pytest.mark.parametrize(
    ("opening", "closing"),
    [
        ("( ", " )"),
        ("{ ", "; }"),
        ("a $(", ")"),
        ('a "$(', ')"'),
        ("if a; then ", "; fi"),
        ("for i in 1; do ", "; done"),
        ("case a in a) ", ";; esac"),
        ("sudo ", ""),
    ],
)
def test_nesting_stops_at_100(opening, closing, tmp_path):
    def nested(depth):
        return read_script(opening * depth + "inner" + closing * depth, str(tmp_path), {})

    assert "inner" in [command.name for command in nested(100).commands]
    for depth in (101, 10_000):
        with pytest.raises(LimitError):
            nested(depth)


@pytest.mark.once
@pytest.mark.parametrize("name", ["agent-commands.jsonl", "nl2bash.jsonl"])
def test_it_accepts_what_bash_accepts_of_other_peoples_commands(name, bash_accepts):
    commands = outside_commands(name)
    refused = [text for text in commands if not accepts(text) and bash_accepts(text)]
    assert len(refused) <= len(commands) / 1000, refused
