"""What the guard says about the scripts and tasks that a command starts. None is ever run."""

import json

import pytest

from recipes.engines.guard.check import judge_text
from recipes.engines.guard.families import containers
from tests.support.guard import ExampleProject

pytestmark = pytest.mark.once


def make(*lines):
    return {"Makefile": "go:\n" + "".join(f"\t{line}\n" for line in lines)}, "make go"


def npm(name, line):
    return {"package.json": json.dumps({"scripts": {name: line}})}, f"npm run {name}"


def shell(text, arguments=""):
    return {"x.sh": text}, f"bash x.sh {arguments}"


def python(text, arguments=""):
    return {"tools/x.py": text}, f"python3 tools/x.py {arguments}"


def node(text):
    return {"tools/x.js": text}, "node tools/x.js"


UNSAVED = {"src/api/client.ts": "new\n", "src/user_pb2.py": "new\n", "data/orders.csv": "1\n"}
IGNORED = {"manual/index.html": "<p>\n", "app.1": ".TH\n", "var/shop.db": "rows\n"}
RMTREE = "import shutil, sys\nfrom pathlib import Path\nTOP = Path(__file__).parent.parent\n"
ARGPARSE = "parser.add_argument('--dir', default='notes')\nargs = parser.parse_args()\n"
STOPS = [
    (make("docker compose $(COMPOSE_FLAGS) down -v"), "containers.volumes"),
    (make("git clean -fdx"), "git.clean"),
    (make("cp README.md .env"), "files.overwrite"),
    (make("echo 'alias a=b' > ~/.bashrc"), "files.overwrite"),
    (make(": > notes/todo.txt"), "files.overwrite"),
    (make("rm -rf notes", "mkdir notes"), "files.delete"),
    (make("rm -rf data", "seed --out data"), "files.delete"),
    (make("rm -rf var"), "files.delete"),
    (make("cd docs", "rm -rf src"), "files.delete"),  # each line has a shell of its own
    (make("-cp -r notes /tmp/saved", "rm -rf notes"), "files.delete"),
    (npm("setup", "npm ci && prisma migrate reset --force"), "database.reset"),
    (npm("clean", "rimraf dist notes"), "files.delete"),
    (shell("psql \"$DATABASE_URL\" -c 'DROP SCHEMA public CASCADE'"), "database.drop"),
    (shell('rm -rf "$1"/*'), "files.wipe"),
    (make("rm -rf $(BIULD)/*"), "files.unknown-target"),
    (shell("(( $# >= 1 )) && git clean -fd", "now"), "git.clean"),
    (({"x.sh": "dropdb shop"}, "cat x.sh | sh"), "database.drop"),
    (python(RMTREE + "def main():\n  shutil.rmtree('notes')\nsys.exit(main())"), "files.delete"),
    (python(RMTREE + ARGPARSE + "shutil.rmtree(args.dir)"), "files.delete"),
    (
        node("const dir = process.env.DIR || 'notes'\nfs.rmSync(dir, {recursive: true})"),
        "files.delete",
    ),
    (shell("cd output\nrm -rf ./*"), "files.delete"),
    (shell("if pgrep postgres; then dropdb shop; fi"), "database.drop"),
    (python(RMTREE + "shutil.rmtree(TOP / 'notes')"), "files.delete"),
    (python(RMTREE + "shutil.rmtree(sys.argv[1])", "notes"), "files.delete"),
    (python("import os\nos.system('git reset --hard')"), "git.discard-changes"),
    (node("fs.rmSync(path.join(__dirname, '..', 'notes'), {recursive: true})"), "files.delete"),
    (node("async function main() { await prisma.user.deleteMany() }\nmain()"), "database.all-rows"),
    # Where the text cannot be read or gives only a guess, the name still counts.
    (({}, "npm run db:reset"), "database.reset"),
    (
        ({**npm("db:reset", "node x.js")[0], "x.js": "require('orm').wipe()"}, "yarn db:reset"),
        "database.reset",
    ),
    (npm("db:reset", "ruby reset.rb"), "database.reset"),
    (npm("db:reset", "acmectl databases delete shop"), "database.reset"),
]
PASSES = [
    npm("db:reset", "echo 'Ask the team first'"),
    ({"ctl.sh": "echo $1"}, "./ctl.sh destroy cluster"),
    make("@echo 'make nuke runs docker compose down -v'"),
    make("rm -rf dist build node_modules"),
    make("cp -r notes /tmp/saved", "rm -rf notes"),
    make("test -f .env || cp README.md .env"),
    shell("git diff --quiet || exit 1; git checkout -- ."),
    shell('if [[ -n "$(git status --porcelain)" ]]; then exit 1; fi; git reset --hard'),
    python(RMTREE + ARGPARSE + "shutil.rmtree(args.dir)", "--dir dist"),
    python("text = open('.env').read()\nopen('.env', 'w').write(text + 'A=1')"),
    python(RMTREE + "d = 'dist'\ndef show(d):\n    print(d)\nshow('notes')\nshutil.rmtree(d)"),
    python(RMTREE + "shutil.copytree('notes', '/tmp/saved')\nshutil.rmtree('notes')"),
    # A build's own outputs
    make("codegen > src/app.py"),
    make("rm -rf src/api", "openapi --output src/api"),
    make("rm -f src/*_pb2.py"),
    make("rm -rf manual/* *.1"),
    make("install -m 755 dist/app.js /usr/local/bin/app", "rm -rf /usr/local/share/app"),
    # Not definite
    make("rm -rf $(OUT)"),
    make("acmectl databases delete shop"),
    shell('set -u; rm -rf "$WORK"/*; ssh web "rm -rf $RELEASE"'),
    shell('source /etc/missing.conf; rm -rf "$WORK"/*'),
    shell('if [ "$(hostname)" = ci ]; then git clean -fdx; fi'),
    shell('git -C "$(tool dir)" reset --hard; mkfs.ext4 "$LOOP"; git push -f origin "$BRANCH"'),
    shell("wipe() { rm -rf ~; }; echo unused"),
    shell("rm -rf notes\nif true; then"),
    python(RMTREE + "def unused():\n    shutil.rmtree('notes')"),
    python(RMTREE + "if '--all' in sys.argv:\n    shutil.rmtree('notes')"),
    python(RMTREE + "for p in TOP.glob('notes/*'):\n    if is_old(p):\n        p.unlink()"),
    python("import sqlite3\ndb = sqlite3.connect(':memory:')\ndb.execute('DROP TABLE t')"),
    node("app.delete('/all', async (request) => { await prisma.user.deleteMany() })"),
]


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    project = ExampleProject(tmp_path_factory.mktemp("tasks")).make_dirty()
    project.write(UNSAVED)
    project.write({".git/info/exclude": "manual/\nvar/\napp.1\n", **IGNORED})
    return project


@pytest.fixture
def judge(project):
    """Judges a command with these files in the project, and removes them afterwards."""
    written = []

    def judge_with(files, command):
        project.write(files)
        written.extend(files)
        return project.judge(command)

    yield judge_with
    for name in set(written):
        (project.root / name).unlink()


@pytest.mark.parametrize(("case", "rule"), STOPS)
def test_stops(judge, case, rule):
    assert rule in [finding.rule.id for finding in judge(*case).findings]


@pytest.mark.parametrize("case", PASSES)
def test_passes(judge, case):
    assert judge(*case).reason == ""


def test_a_stop_shows_the_way_there_and_no_secret(judge):
    files = {
        "Makefile": "all: clean\n\nclean:\n\t./db.sh drop\n",
        "db.sh": "#!/bin/sh\n[ $1 = drop ] && dropdb postgres://app:Xk29sLq0vB7@db/shop\n",
    }
    reason = judge(files, "cd . && make 2>&1 | tail").reason
    assert reason.startswith("[database.drop] `make` -> Makefile:4 -> db.sh:2 -> `dropdb ")
    assert "Xk29sLq0vB7" not in reason


def test_a_fault_over_a_file_stops_nothing_and_the_line_is_still_judged(project, monkeypatch):
    def crash(command, judge):
        raise ValueError

    monkeypatch.setattr(containers, "check", crash)
    project.write({"tools/Makefile": "go:\n\tdocker compose down -v\n"})
    verdict = judge_text("make -C tools; git reset --hard", str(project.root), project.settings())
    assert [finding.rule.id for finding in verdict.findings] == ["git.discard-changes"]
