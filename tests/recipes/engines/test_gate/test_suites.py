import json

import pytest

from tests.support.suites import choice_for, package, suites_for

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


def chosen(tmp_path, files, *changed):
    choice = choice_for(tmp_path, files, *changed)
    return sorted(suite.place for suite in choice.suites), list(choice.untested)


@pytest.mark.parametrize(
    ("script", "places"),
    [
        ("npm test --workspaces --if-present", ["."]),
        ("pnpm -r test", ["."]),
        ("turbo run test", ["."]),
        ("npm test -w api && npm run test --workspace=./web", ["."]),
        ("npm test -w api", [".", "web"]),
        ("npm test -w docs", ["api", "web"]),
        ("turbo run test --filter=!web", ["api", "web"]),
        ("npm run lint --workspaces", ["api", "web"]),
        ("node --test docs/", ["api", "web"]),
        ("vitest run", [".", "api", "web"]),
    ],
)
def test_a_workspace_runs_the_changed_member_and_its_dependents(tmp_path, script, places):
    files = {
        "package.json": package("top", script, workspaces=["*"]),
        "api/package.json": package("api", "jest"),
        "web/package.json": package("web", "jest", dependencies={"api": "*"}),
        "docs/package.json": package("docs", "jest"),
    }
    assert chosen(tmp_path, files, "api/a.js") == (places, [])


@pytest.mark.parametrize(
    ("script", "web_source", "untested"),
    [
        ("npm test -ws --if-present", "", ["api"]),
        ("node --test web/", "", ["api"]),
        ("npm test -ws --if-present", "require('../api/a')", []),
        ("vitest run", "", []),
    ],
)
def test_a_member_without_tests_needs_another_suite(tmp_path, script, web_source, untested):
    files = {
        "package.json": package("top", script, workspaces=["*"]),
        "api/package.json": package("api"),
        "web/package.json": package("web", "jest"),
        "web/a.js": web_source,
    }
    assert chosen(tmp_path, files, "api/a.js")[1] == untested


def test_python_projects_that_import_the_changed_one_run_too(tmp_path):
    files = {"pytest.ini": "", "tests/test_all.py": "import web"}
    for name, source in {"core": "", "web": "from core.a import b", "cli": "import os"}.items():
        files[f"libs/{name}/pyproject.toml"] = "[tool.pytest.ini_options]"
        files[f"libs/{name}/src/{name}/a.py"] = source
    files.update({"libs/alone/setup.py": "", "libs/alone/alone.py": ""})
    assert chosen(tmp_path, files, "libs/core/src/core/a.py") == (
        [".", "libs/core", "libs/web"],
        [],
    )
    assert chosen(tmp_path, {}, "libs/alone/alone.py") == (["."], ["libs/alone"])


@pytest.mark.parametrize(
    ("changed", "commands"),
    [
        ("core/src/lib.rs", ["cargo test --no-fail-fast"]),
        ("wasm/src/lib.rs", ["cd wasm && cargo test --no-fail-fast"]),
    ],
)
def test_cargo_runs_the_default_members_and_the_changed_crate(tmp_path, changed, commands):
    files = {
        "Cargo.toml": '[workspace]\nmembers = ["*"]\ndefault-members = ["core"]\n',
        "core/Cargo.toml": '[package]\nname = "core"\n',
        "wasm/Cargo.toml": '[package]\nname = "wasm"\n[dependencies]\ncore = "1"\n',
    }
    assert list(map(str, suites_for(tmp_path, files, changed))) == commands


def test_go_code_needs_a_test_of_its_own_or_of_an_importer(tmp_path):
    files = {
        "go.mod": "module example.com/shop",
        "cart/cart.go": "",
        "api/api_test.go": 'import "example.com/shop/cart"',
        "cmd/main.go": 'import "example.com/shop/api"',
    }
    assert chosen(tmp_path, files, "cart/cart.go") == (["."], [])
    assert chosen(tmp_path, files, "cmd/main.go") == (["."], ["cmd"])
    tool = {"tool/go.mod": "module tool\nrequire example.com/shop v0.0.0"}
    assert chosen(tmp_path / "two", {**files, **tool}, "cart/cart.go") == ([".", "tool"], [])


def test_another_languages_suite_does_not_vouch_for_code(tmp_path):
    assert chosen(tmp_path, {"pytest.ini": ""}, "web/app.ts") == (["."], ["web"])
    assert chosen(tmp_path, {}, "web/data.json") == (["."], [])
