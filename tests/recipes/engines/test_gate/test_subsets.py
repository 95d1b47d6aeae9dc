"""Commands for the tests that are related to a change, and for the failing ones."""

import json

import pytest

from recipes.engines.test_gate import subsets
from tests.support.suites import install, package, suites_for

PYTHON = {
    "pytest.ini": "[pytest]\ntestpaths = tests\n",
    "src/shop/__init__.py": "",
    "src/shop/cart.py": "from .prices import net",
    "src/shop/prices.py": "",
    "src/shop/db.py": "",
    "src/shop/plugin.py": "",
    "tests/test_cart.py": "from shop import (\n    cart,\n)",
    "tests/test_patched.py": "patch('shop.prices.net')",
    "tests/db/conftest.py": "import shop.db",
    "tests/db/test_rows.py": "",
    "examples/test_demo.py": "import shop.cart",
}


def related(folder, files, *changed):
    return [str(part) for part in subsets.related(suites_for(folder, files, *changed)[0])]


@pytest.mark.parametrize(
    ("changed", "tests"),
    [
        (["src/shop/prices.py"], ["./tests/test_cart.py ./tests/test_patched.py"]),
        (["src/shop/db.py"], ["./tests/db/test_rows.py"]),
        (["tests/test_cart.py"], ["./tests/test_cart.py"]),
        (["src/shop/db.py", "src/shop/plugin.py"], []),
        (["src/shop/db.py", "src/shop/data.json"], []),
        (["src/shop/__init__.py"], []),
    ],
)
def test_python_tests_are_related_by_imports(tmp_path, changed, tests):
    commands = related(tmp_path, PYTHON, *changed)
    assert [command.partition("errors ")[2] for command in commands] == tests


@pytest.mark.parametrize(
    ("script", "changed", "commands"),
    [
        ("tsc && npm run unit -- run", "a.ts", ["vitest related --run --coverage.enabled=false"]),
        ("pnpm unit", "a.ts", ["vitest related --run --coverage.enabled=false"]),
        ("jest --env node", "a.ts", ["jest --env node --coverage=false --findRelatedTests"]),
        ("jest", "jest.config.js", []),
        ("jest", "deleted.ts", []),
        ("jest unit/", "a.ts", []),
        ("jest && mocha", "a.ts", []),
    ],
)
def test_vitest_and_jest_know_their_own(tmp_path, script, changed, commands):
    install(tmp_path / "node_modules" / ".bin", "vitest", "jest")
    manifest = json.dumps({"scripts": {"test": script, "unit": "vitest --coverage"}})
    files = {"package.json": manifest, "a.ts": "", "jest.config.js": ""}
    assert related(tmp_path, files, changed) == [f"{command} ./a.ts" for command in commands]


def test_workspaces_and_modules_are_related_by_package(tmp_path):
    node = {"package.json": package("top", "pnpm -r test", workspaces=["*"])}
    rust = {"Cargo.toml": "[workspace]"}
    go = {"go.mod": "module shop"}
    for name, uses in {"a": "x", "b": "a", "c": "x"}.items():
        node[f"{name}/package.json"] = package(name, "mocha", dependencies={uses: "*"})
        rust[f"{name}/Cargo.toml"] = f'[package]\nname = "{name}"\n[dependencies]\n{uses} = "1"'
        go[f"{name}/{name}_test.go"] = f'import "shop/{uses}"'
    scripts = ["cd a && npm run test", "cd b && npm run test"]
    assert related(tmp_path / "node", node, "a/a.js") == scripts
    crates = "cargo test --no-fail-fast --package a --package b"
    assert related(tmp_path / "rust", rust, "a/src/lib.rs") == [crates]
    assert related(tmp_path / "go", go, "a/a.go") == ["go test -v ./a ./b"]


@pytest.mark.parametrize(
    ("script", "slow"), [("tsc --build && jest", False), ("tsc --build && pnpm -r build", True)]
)
def test_a_script_with_several_builds_is_taken_for_slow(tmp_path, script, slow):
    (suite,) = suites_for(tmp_path, {"package.json": package("a", script)})
    assert subsets.is_probably_slow(suite) is slow


@pytest.mark.parametrize(
    ("files", "name", "ending"),
    [
        (PYTHON, "tests/test_cart.py::test_a[1]", "errors ./tests/test_cart.py::test_a"),
        (PYTHON, "elsewhere.py::test_a", "errors"),
        ({"go.mod": ""}, "shop/a > TestA/one", "-run '^(TestA)$' shop/a"),
        ({"Cargo.toml": ""}, "src/lib.rs > tests::a", "-- --exact tests::a"),
        ({"package.json": package("a", "jest"), "a.test.js": ""}, "a.test.js > a", "./a.test.js"),
        ({"package.json": package("a", "tsc && jest"), "a.test.js": ""}, "a.test.js > a", "test"),
    ],
)
def test_just_the_failing_tests(tmp_path, files, name, ending):
    install(tmp_path / "node_modules" / ".bin", "jest")
    (suite,) = suites_for(tmp_path, files)
    assert str(subsets.only(suite, [name])).endswith(ending)
