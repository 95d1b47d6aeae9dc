import json

import pytest

from tests.support.suites import suites_for

SCRIPT = json.dumps({"scripts": {"test": "jest"}})


@pytest.mark.parametrize(
    ("changed", "keys"),
    [
        (["app/a.py", "README.md"], ["pytest ."]),
        (["static/a.js"], ["package script ."]),
        (["web/src/a.ts", "web/a.css"], ["package script web"]),
        (["rust/core/src/lib.rs", "a.py"], ["cargo rust", "pytest ."]),
        (["tests/fixtures/app/a.go"], ["pytest ."]),
    ],
)
def test_a_monorepo_runs_what_the_changes_call_for(tmp_path, changed, keys):
    files = {
        "pytest.ini": "",
        "package.json": SCRIPT,
        "web/package.json": SCRIPT,
        "rust/Cargo.toml": "[workspace]",
        "rust/core/Cargo.toml": "",
        "tests/fixtures/app/go.mod": "",
    }
    assert [suite.key for suite in suites_for(tmp_path, files, *changed)] == keys
