"""CPython's private modules may cost speed when they change, and nothing else."""

import ast
import hashlib
import json
import shlex

import pytest

from common import cpython, state
from tests.support import own_recipes
from tests.support.sandbox import ROOT

# Stands in for the Python of a later release: the public modules work, and a private one has
# changed. It takes the launcher's arguments, and runs its `-c` code or its script.
CHANGED_PYTHON = """\
import hashlib, json, runpy, signal, sys, types

def replace(name, **changes):
    real = __import__(name)
    sys.modules[name] = types.SimpleNamespace(**{{**vars(real), **changes}})

def other_signature(*arguments, **keywords):
    raise TypeError("takes other arguments now")

def does_nothing(*arguments):
    return 0

{change}

sys.argv = [word for word in sys.argv[1:] if word not in ("-I", "-S", "-X", "utf8")]
if sys.argv[0] == "-c":
    exec(sys.argv[1])
else:
    runpy.run_path(sys.argv[0], run_name="__main__")
"""
JSON_CHANGES = [
    "sys.modules['_json'] = None",
    "replace('_json', make_scanner=other_signature, make_encoder=other_signature)",
    "replace('_json', make_scanner=lambda _: lambda text, start: ({}, len(text)))",
    "replace('_json', make_encoder=lambda *_: lambda value, level: [repr(value)])",
]
HASH_CHANGES = [
    "sys.modules['_blake2'] = sys.modules['_sha1'] = None",
    "replace('_blake2', blake2b=other_signature); replace('_sha1', sha1=other_signature)",
    "replace('_blake2', blake2b=hashlib.blake2s); replace('_sha1', sha1=hashlib.sha256)",
]
SIGNAL_CHANGES = [
    "sys.modules['_signal'] = None",
    "replace('_signal', signal=other_signature, alarm=other_signature)",
    "replace('_signal', signal=does_nothing)",
    "replace('_signal', alarm=does_nothing)",
]
EXECUTABLE_CHANGES = [
    "del sys._base_executable",
    "sys._base_executable = None",
    "sys._base_executable = sys.prefix",
]


def change_python(stage, change):
    """Have the launcher run hooks on a Python in which `change` has been made."""
    script = stage.write("../changed.py", CHANGED_PYTHON.format(change=change))
    command = shlex.join([stage.env["HOOKBOOK_PYTHON"], "-I", "-S", str(script)])
    python = stage.write("../python", f'#!/bin/sh\nexec {command} "$@"\n')
    python.chmod(0o755)
    stage.env["HOOKBOOK_PYTHON"] = str(python)
    (stage.state_dir / "python.v1").write_text(f"{python}\n{python}\n")
    return python


@pytest.mark.parametrize("change", JSON_CHANGES + HASH_CHANGES + SIGNAL_CHANGES)
def test_the_guard_still_stops(stage, change):
    stage.write("README.md", "an hour of work\n")
    change_python(stage, change)
    answer = stage.propose("git reset --hard")
    assert (answer.decision, answer.stderr) == ("ask", "")
    assert "README.md" in answer.reason


@pytest.mark.parametrize("change", EXECUTABLE_CHANGES)
def test_the_launcher_still_finds_python(stage, change):
    change_python(stage, change)
    (stage.state_dir / "python.v1").unlink()
    assert stage.propose("rm -rf ~").decision == "deny"


@pytest.mark.parametrize("change", HASH_CHANGES)
def test_digests_stay_the_same(stage, change):
    program = (
        f"import sys; sys.path.insert(0, {str(ROOT)!r}); from common import cpython, state;"
        "print(state.digest(b'text'), cpython.sha1(b'text').hexdigest())"
    )
    printed = stage.run(str(change_python(stage, change)), "-c", program).text
    blake2b = hashlib.blake2b(b"text", digest_size=20)
    assert printed.split() == [blake2b.hexdigest(), hashlib.sha1(b"text").hexdigest()]


@pytest.mark.parametrize("change", SIGNAL_CHANGES)
def test_a_guard_that_hangs_is_still_cut_short(stage, change):
    own_recipes.write(stage, "slow", "guard=True", PreToolUse="time.sleep(30)")
    own_recipes.register(stage)
    file = stage.root / ".claude/hooks/hookbook/common/runtime/signals.py"
    file.write_text(file.read_text().replace("GUARD_SECONDS = 20", "GUARD_SECONDS = 1"))
    change_python(stage, change)
    answer = stage.propose("ls")
    assert answer.decision == "ask" and "slow took more than 1 s" in answer.reason


def test_this_python_needs_no_fallback(stage):
    """If this fails, hooks are slower than they could be: adapt common/cpython.py."""
    program = (
        f"import sys; sys.path.insert(0, {str(ROOT)!r}); from common import cpython, fastjson;"
        "fastjson.dumps(fastjson.loads(b'[1]')); "
        "cpython.sha1(b''); cpython.blake2b(b'', digest_size=20);"
        "cpython.set_signal_handler('SIGTERM', print); cpython.set_signal_handler('SIGTERM', None);"
        "cpython.set_alarm(0); print(*sys.modules)"
    )
    imported = stage.run(stage.python, "-I", "-S", "-c", program).text.split()
    assert not {"json", "hashlib", "signal"}.intersection(imported)


def test_the_known_answers_are_those_of_the_public_modules():
    assert json.dumps(cpython._SAMPLE, separators=(",", ":")) == cpython._SAMPLE_JSON
    assert state.digest(b"abc") == hashlib.blake2b(b"abc", digest_size=20).hexdigest()


def test_the_scanner_has_no_hook_that_a_later_python_may_ask_for():
    assert cpython._DecoderSettings().array_hook is None


def imported_modules(file):
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield node.module


def is_private(module):
    return module != "__future__" and any(part.startswith("_") for part in module.split("."))


@pytest.mark.once
def test_no_other_module_imports_a_private_one():
    for top in ("common", "recipes", "scripts"):
        for file in ROOT.glob(f"{top}/**/*.py"):
            if file.relative_to(ROOT).as_posix() != "common/cpython.py":
                assert not list(filter(is_private, imported_modules(file))), file
