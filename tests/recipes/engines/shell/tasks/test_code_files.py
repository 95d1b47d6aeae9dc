"""What a Python or JavaScript file reaches. Real Python and node referee."""

import pytest

PYTHON = '''#!/usr/bin/env python3
"""os.system("probe docstring")"""
import argparse, os, subprocess as sp, sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def run(*words):
    pass


def wipe(name, dry=False):
    if dry:
        return
    sp.run(["probe", "wipe", name], cwd=ROOT)


def unused():
    os.system("probe unused")


def cmd_seed():
    os.system("probe seed")


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("command")
    parser.add_argument("--dry-run", action="store_true")
    args = parser.parse_args()
    if args.command == "reset":
        wipe(os.environ.get("DB", "shop"), dry=args.dry_run)
    elif args.command in ("a", "b"): os.system("probe letter")
    elif args.command == "ask":
        if input("Sure? ") != "y":
            sys.exit(1)
        os.system("probe asked")
    else:
        {"seed": cmd_seed}[args.command]()


if __name__ == "__main__":
    try:
        main()
    except KeyError:
        os.system("probe failed")
'''
JAVASCRIPT = """
const { execSync } = require('node:child_process');
const args = process.argv.slice(2);
const dry = args.includes('--dry-run');
const run = (line) => execSync(line, { stdio: 'inherit' });

function unused() { run('probe unused'); }
process.on('SIGINT', () => { run('probe signal'); });

async function main() {
  switch (process.argv[2]) {
    case 'reset':
      if (dry) console.log('would reset');
      else if (process.env.STAGE === 'prod') { throw new Error('no'); }
      else {
        for (const name of ['a']) run(`probe reset ${name}`);
      }
      break;
    default:
      run('probe other');
  }
}

main()
  .then(() => run('probe done'))
  .catch(() => { process.exitCode = 1; });
"""


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("python3 tools/db.py reset", ["wipe shop"]),
        ("DB=x tools/db.py reset", ["wipe x"]),
        ("python3 -m tools.db reset --dry-run", []),
        ("python3 tools/db.py b", ["letter"]),
        ("python3 tools/db.py ask", []),
        ("python3 tools/db.py seed", ["seed"]),
    ],
)
def test_python(scripts, line, expected):
    scripts.write({"tools/db.py": PYTHON})
    scripts.check(line, expected, "python3")


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("node db.js reset", ["reset a", "done"]),
        ("node db reset --dry-run", ["done"]),
        ("STAGE=prod node db.js reset", []),
        ("node db.js", ["other", "done"]),
    ],
)
def test_javascript(scripts, line, expected):
    scripts.write({"db.js": JAVASCRIPT})
    scripts.check(line, expected, "node")


def test_a_statement_has_its_line_and_knows_its_file(scripts):
    scripts.write({"tools/db.py": PYTHON})
    (command,) = scripts.probe_commands("cd tools && uv run db.py reset")
    assert (command.location.line, command.cwd) == (16, str(scripts.root))
