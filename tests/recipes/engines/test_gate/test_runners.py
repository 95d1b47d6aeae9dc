"""Finding a project's test command, and reading what real runners print."""

import json

import pytest

from common.project import Project
from recipes.engines.test_gate import reports, suites
from recipes.engines.test_gate.excerpt import excerpt
from tests.support.sandbox import ROOT

PRINTED = ROOT / "tests" / "data" / "runners"
PLAIN_TEST, CASE = "def test_a():\n    pass\n", "class A(TestCase):\n    def test_a(self): pass\n"
SCRIPT = json.dumps({"scripts": {"test": "jest"}})


def found(folder, files, *changed):
    for path, content in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content.encode())
    return suites.for_changes(Project(str(folder)), "", changed or ["README.md"])


@pytest.mark.parametrize(
    ("files", "command"),
    [
        ({"pyproject.toml": "\ufeff[tool.pytest.ini_options]\r\n"}, "-m pytest"),
        ({"tests/unit/test_a.py": PLAIN_TEST}, "-m pytest"),
        ({"test_a.py": CASE, "requirements-dev.txt": "pytest==8"}, "-m pytest"),
        ({"tests/test_a.py": CASE}, "-m unittest discover -s tests"),
        ({"shop/tests.py": CASE, "manage.py": "DJANGO_SETTINGS_MODULE"}, "manage.py test"),
        ({"package.json": f"\ufeff{SCRIPT}"}, "npm run test"),
        ({"package.json": SCRIPT[:-1]}, "npm run test"),
        ({"package.json": SCRIPT, "pnpm-lock.yaml": ""}, "pnpm run test"),
        ({"package.json": SCRIPT, "bun.lock": ""}, "bun run test"),
        ({"package.json": '{"packageManager": "yarn@4", ' + SCRIPT[1:]}, "yarn run test"),
        ({"package.json": "{}", "bun.lockb": "", "a.test.ts": ""}, "bun test"),
        ({"Cargo.toml": "[workspace]\n"}, "cargo test --workspace --no-fail-fast"),
        ({"go.mod": "", "Makefile": "test:\n"}, "go test -v ./..."),
        ({"pom.xml": "", "mvnw": ""}, "./mvnw --batch-mode"),
        ({"build.gradle.kts": ""}, "gradle --no-daemon"),
        ({"spec/models/a_spec.rb": "", "Gemfile": ""}, "bundle exec rspec"),
        ({"Shop.sln": "", "Shop.csproj": ""}, "dotnet test ./Shop.sln"),
        ({"Makefile": "test := x\nlint check: all\r\n"}, "make check"),
        ({"justfile": "test *flags:\n"}, "just test"),
    ],
)
def test_the_command(tmp_path, files, command):
    (suite,) = found(tmp_path / "a [b]", files)
    assert command in str(suite)


@pytest.mark.parametrize(
    "files",
    [
        {"pyproject.toml": "", "testing.py": "x = 1"},
        {"package.json": json.dumps({"scripts": {"test": "echo Error: no test specified"}})},
        {"package.json": '{"scripts": []}'},
        {"Makefile": ".PHONY: test\ntest-data:\n"},
        {"justfile": "test name:\n"},
    ],
)
def test_no_command(tmp_path, files):
    assert found(tmp_path, files) == []
    assert suites.describe(Project(str(tmp_path))) == [(False, suites.NONE_FOUND)]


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
    assert [suite.key for suite in found(tmp_path, files, *changed)] == keys


def test_what_the_doctor_is_told(tmp_path, monkeypatch):
    found(tmp_path, {"api/go.mod": ""})
    monkeypatch.setenv("PATH", str(tmp_path))
    project = Project(str(tmp_path))
    lacking = "`cd api && go test -v ./...`, but go is not installed"
    assert suites.describe(project) == [(False, lacking)]
    assert suites.describe(project, "tox -q") == [(False, "`tox -q`, but tox is not installed")]
    assert suites.describe(project, "cd api && ./check") == [(True, "`cd api && ./check`")]


@pytest.mark.parametrize(
    ("runner", "ran", "failures", "name", "cause"),
    [
        ("pytest", 4, 3, "tests/test_cart.py::test_code[a - b]", "assert not 'a - b'"),
        ("pytest-parts", 3, 5, "test_s.py::test_parts", "assert 0"),
        ("pytest-qq", None, 3, "tests/test_cart.py::TestSave::test_db", "OSError: no db"),
        ("unittest", 3, 2, "test_cart.Cart.test_total", "2 != 3"),
        ("unittest39", 3, 2, "test_cart.Cart.test_code (x=1)", "KeyError"),
        ("jest", 3, 3, "cart.test.js > cart › adds up", "Expected value"),
        ("pnpm-workspace", 6, 4, "cart.test.js > takes a code", "no code"),
        ("vitest", 3, 3, "cart.test.mjs > cart > adds up", "2 == 3"),
        ("bun", 3, 2, "cart.test.mjs > takes a code", "no code"),
        ("node", 3, 3, "adds up", "2 == 3"),
        ("node-spec", 3, 3, "adds up", "2 == 3"),
        ("mocha", 3, 2, "cart adds up", "2 == 3"),
        ("go", 4, 4, "example.com/shop/cart > TestTotal", "got 2, want 3"),
        ("cargo", 4, 3, "shop > src/lib.rs - total", "assertion failed: false"),
        ("rspec", 3, 2, "spec/cart_spec.rb > Cart adds up", "expected: 3"),
        ("dotnet", 3, 2, "Shop.CartTests.Code(x: 1)", "Expected 3, got 2"),
    ],
)
def test_real_output(runner, ran, failures, name, cause):
    printed = (PRINTED / f"{runner}.txt").read_text("utf-8")
    in_colour = printed.replace("\n", "\x1b[0m\r\n")
    for text in map(reports.plain, (printed, in_colour)):
        report = reports.read(text)
        assert (report.ran, len(report.failed), report.named) == (ran, failures, True)
        assert name in report.failed
    chatter = "error: a log line\n" * 500
    shown = excerpt(f"{chatter}{text}", [name], 2_000)
    assert cause in shown and len(shown.encode()) <= 2_000


@pytest.mark.parametrize("tool", ["maven", "gradle"])
def test_real_junit_files(tool, tmp_path):
    report = reports.read("", [str(PRINTED / f"{tool}.xml")])
    assert (report.ran, report.failed) == (3, ["shop.CartTest.code", "shop.CartTest.total"])
    (tmp_path / "cut.xml").write_bytes((PRINTED / f"{tool}.xml").read_bytes()[:-40])
    assert not reports.read("", [str(tmp_path / "cut.xml")]).named


def test_go_without_tests_ran_none():
    assert reports.read("?   \texample.com/shop\t[no test files]\n").ran == 0


def test_a_run_that_did_not_get_to_every_test_says_so():
    def report(name, more=""):
        return reports.read((PRINTED / f"{name}.txt").read_text("utf-8") + more)

    assert report("pytest").whole and report("pytest-x").stopped
    assert not any(report(name).whole for name in ("pytest-x", "jest", "vitest", "go"))
    assert not report("cargo", "error: could not compile `other`").named
