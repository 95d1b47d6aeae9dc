"""What a command line would run: with which arguments, in which folder, on which machine."""

import shutil
import subprocess

import pytest

from recipes.engines.shell.unknown import shown
from recipes.engines.shell.walk import read_once, read_script


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("walk").resolve()
    for name in ("a.txt", "b c.txt", ".hidden", "src/x.py", "src/deep/y.py"):
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).touch()
    return folder


def probes(text, folder):
    script = read_script(text, str(folder), {"HOME": "/home/dev", "TOKEN": "hunter2"})
    return [command for command in script.commands if command.name == "probe"]


@pytest.mark.once
@pytest.mark.parametrize(
    "text",
    [
        r"""probe a\ b 'c d' "e\"f" g''h "" $'i\tj' "k\l" \~""",
        "probe ~ ~/a '~' a~ x=~/b",
        "probe {a,b}{1..3} {a} {,x}y '{a,b}' {03..01} {a,{b,c}d}",
        "probe * .h* '*' */ src/*.py */*/?.py [ab]*.txt [!a]*.txt none*",
        'v="a  b"; probe $v "$v" x${v}y "${v}"z',
        'v="*.txt"; probe $v "$v"',
        'v=; probe $v "$v" ${v:-d} ${v-d} "${v:+e}" ${w:=f} $w',
        "v=a/b.tar.gz; probe ${v%.*} ${v%%.*} ${v#*/} ${v##*.} ${v/a/x} ${v//a/x}",
        'v=(a "b c"); v+=(d); probe "${v[@]}" "${v[*]}" ${v[1]} $v',
        'set -- a "b c" d; shift; probe "$@" "$1" $2',
        'f() { local v=in; probe "$v" "$1"; }; v=out; f arg; probe $v',
        "v=1; (v=2); v=3 true; echo | v=4; probe $v",
        "for v in a 'b c'; do probe \"$v\"; done",
        'probe "$(echo a b)" $(printf "%s " c d) `basename src/x.py .py` $(dirname src/x.py)',
        'cd src; probe * "$PWD" "$(pwd)"; cd deep/..; cd - >/dev/null; probe *',
        "cd missing 2>/dev/null; probe a*",
        "v=a; v+=b; export w=$v; eval 'probe $v' $w",
        "v=/; probe ${v%/}x ${v#/}y",
        'v="a b"; probe ${w:-"$v"} ${w:-$v} "${w:-$v}"',
    ],
)
def test_arguments_are_what_bash_gives(text, folder):
    """These do run, and only print."""
    done = subprocess.run(
        [shutil.which("bash")],
        input="probe() { printf '%s\\0' \"$@\"; }\n" + text,
        cwd=folder,
        env={"HOME": "/home/dev", "LC_ALL": "C"},
        capture_output=True,
        text=True,
    )
    found = [argument for command in probes(text, folder) for argument in command.args]
    assert found == done.stdout.split("\0")[:-1]


@pytest.mark.parametrize(
    "text",
    [
        "sudo -u app -E env -i A=1 nohup timeout -k 1 5 nice -n 3 probe a",
        "command exec stdbuf -oL /usr/bin/probe a",
        "bash -euo pipefail -c 'probe \"$1\"' sh a",
        "echo probe a | sudo sh",
        "sh <<E\nprobe a\nE",
        "echo cHJvYmUgYQ== | base64 -d | sh",
        "cat > run.sh <<'E'\nprobe $1\nE\nchmod +x run.sh && ./run.sh a",
        "echo a | xargs -n1 -I{} probe {}",
        "parallel probe ::: a",
        "awk 'BEGIN { system(\"probe a\") }'",
        "npx --yes probe@2 a",
        "pnpm --filter web exec probe a",
        "uv run --with x probe a",
        "poetry run python -m probe a",
        "bundle exec probe a",
        "su - app -c 'probe a'",
        "trap 'probe \"$v\"' EXIT; v=a",
        'git commit -m "see `probe a`"',
        "cat <<E\n$(probe a)\nE",
        "git rebase -x 'probe a' main",
    ],
)
def test_it_sees_through(text, folder):
    assert [(found.args, found.place) for found in probes(text, folder)] == [(["a"], None)]


@pytest.mark.parametrize(
    "text",
    [
        "git commit -m 'see `probe` and $(probe)'",
        "cat <<'E'\n$(probe)\nE",
        "cat <<\\E\n`probe`\nE",
        "cat <<E\n\\$(probe)\nprobe\nE",
        "echo a # ; probe",
        "grep -r 'a; probe' .",
        "command -v probe",
        "bash -n -c probe",
        "f() { probe; }",
        "awk '{ print \"probe\" }' a.txt",
    ],
)
def test_data_is_not_a_command(text, folder):
    assert probes(text, folder) == []


@pytest.mark.parametrize(
    ("text", "place", "local"),
    [
        ("ssh -p 22 web 'cd /srv && probe x'", "web", None),
        ("kubectl -n a exec pod -c c -- probe x", "pod", None),
        ("docker compose -f c.yml exec -T db sh -c 'probe x'", "db", None),
        ("ansible web -m shell -a 'probe x'", "web", None),
        ("docker run -v ./src:/w -w /w alpine probe x", "alpine", "src/x"),
        ("docker run --mount type=bind,src=$PWD,dst=/w alpine probe /w/x", "alpine", "x"),
        ("docker run -v ./src:/w:ro alpine probe /w/x", "alpine", None),
    ],
)
def test_local_paths_count_elsewhere_only_through_a_bind_mount(text, place, local, folder):
    (found,) = probes(text, folder)
    assert found.place.name == place
    assert found.path(found.args[0]) == (local and f"{folder}/{local}")


@pytest.mark.parametrize(
    ("text", "where"),
    [
        ("cd src && probe", "/src"),
        ("cd missing; probe", ""),
        ("cd missing && probe", "/missing"),
        ("cd missing || exit; probe", "/missing"),
        ("set -e; cd missing; probe", "/missing"),
        ("mkdir new; cd new; probe", "/new"),
        ("rm -r src; cd src; probe", ""),
        ("(cd src); cd src | cat; probe", ""),
        ("pushd src; pushd deep; popd; probe", "/src"),
        ("env -C src probe", "/src"),
    ],
)
def test_it_follows_cd(text, where, folder):
    assert [found.cwd for found in probes(text, folder)] == [f"{folder}{where}"]


def test_what_cannot_be_told_stays_unknown_and_no_secret_is_filled_in(folder):
    (found,) = probes('if x; then v=a; else v=b; fi; probe $v "$TOKEN"/a $(date)', folder)
    assert list(map(shown, found.args)) == ["${v}", "${TOKEN}/a", "$(date ...)"]


def test_two_stars_reach_any_depth_as_in_zsh(folder):
    assert probes("probe **/*.py", folder)[0].args == ["src/x.py", "src/deep/y.py"]


def test_recipes_share_one_reading(folder):
    shared = {}
    first = read_once("ls", str(folder), shared)
    assert read_once("ls", str(folder), shared) is first
    assert read_once("pwd", str(folder), shared).commands[0].name == "pwd"
