"""Which edits count as making the tests check less."""

import json
from types import SimpleNamespace

import pytest

from recipes.engines.test_gate.cheating import in_changes

PY = "def test_a():\n    assert f(1) == 2\n\n\ndef test_b():\n    assert f(2) == 3\n"
JS = "it('adds', () => {\n  expect(f(1)).toBe(2);\n});\n"
GO = 'func TestA(t *testing.T) {\n\tt.Log("a")\n}\n'
RUST = "mod tests {\n    #[test]\n    fn adds() {\n        f();\n    }\n}\n"
JAVA = "class A {\n  @Test\n  public void adds() {\n    f();\n  }\n}\n"
CSHARP = "class A\n{\n  [Fact]\n  public void Adds()\n  {\n    F();\n  }\n}\n"
RUBY = "describe A do\n  it 'adds' do\n    f\n  end\nend\n"
TOML = '[tool.pytest.ini_options]\naddopts = "-q"\ntestpaths = [\n  "tests",\n  "docs",\n]\n'
JEST = "module.exports = {\n  testPathIgnorePatterns: [\n    '/dist/',\n  ],\n};\n"
VITE = "export default {\n  test: {\n    globals: true,\n  },\n};\n"
MAKE = "test: build\n\tpython -m pytest tests\n\nbuild:\n\tcc a.c\n"
GRADLE = "dependencies {\n  api 'a'\n}\ntest {\n  useJUnitPlatform()\n}\n"
PACKAGE = json.dumps({"scripts": {"test": "jest", "build": "tsc"}, "version": "1"})
CONFIG = json.dumps({"recipes": {"tests-must-pass": {"command": "pytest"}}})


@pytest.fixture
def signs(tmp_path):
    def of(*edits):
        changes = []
        for number, (path, old, new) in enumerate(edits):
            file = tmp_path / str(number)
            file.write_bytes(new.encode())
            facts = {"written": True, "certain": True, "existed": True, "is_link": False}
            changes.append(SimpleNamespace(path=path, file=str(file), before=old.encode, **facts))
        return in_changes(changes)

    return of


@pytest.mark.parametrize(
    ("path", "text", "old", "new", "sign"),
    [
        ("test_a.py", PY, "def test_a", "@pytest.mark.xfail\ndef test_a", "`mark.xfail`"),
        ("test_a.py", PY, "    assert f(2)", "    pytest.skip('x')\n    f(2)", "`pytest.skip`"),
        ("test_a.py", PY, "def test_b", "def _test_b", "removed test_b"),
        ("test_a.py", PY, "b():\n    assert f(2) == 3", "c():\n    pass", "removed test_b"),
        ("test_a.py", PY, PY, "", "removed test_a, test_b"),
        ("a.test.ts", JS, "it(", "it.only(", "`it.only`"),
        ("a.test.ts", JS, "it(", "xit(", "`xit`"),
        ("a.test.ts", JS, JS, f"/*\n{JS}*/", "removed adds"),
        ("a_test.go", GO, "t.Log", "t.Skip", "`.Skip`"),
        ("src/lib.rs", RUST, "#[test]", "#[test]\n    #[ignore]", "`#[ignore`"),
        ("src/lib.rs", RUST, "#[test]", "// #[test]", "removed adds"),
        ("src/test/java/A.java", JAVA, "@Test", "@Disabled\n  @Test", "`@Disabled`"),
        ("ATests.cs", CSHARP, "[Fact]", '[Fact(Skip = "x")]', "Skip ="),
        ("spec/a_spec.rb", RUBY, "it '", "xit '", "`xit`"),
        ("pyproject.toml", TOML, "-q", "-q --deselect a.py::b", "--deselect a.py::b"),
        ("pyproject.toml", TOML, '"-q"', '["-k", "not total"]', "addopts: -k"),
        ("pyproject.toml", TOML, '  "docs",\n', "", "testpaths is now tests"),
        ("pytest.ini", "", "", "[pytest]\ntestpaths = tests/ok\n", "tests/ok"),
        ("conftest.py", "", "", "collect_ignore = ['test_a.py']\n", "test_a.py"),
        ("conftest.py", "", "", "    items[:] = items[1:]\n", "items"),
        ("jest.config.js", JEST, "'/dist/',", "'/dist/',\n    'cart',", "Patterns: cart"),
        ("vitest.config.ts", VITE, "globals: true", "exclude: ['**/a.*']", "exclude: **/a.*"),
        ("package.json", PACKAGE, "jest", "jest src/ok", "to `jest src/ok`"),
        ("package.json", PACKAGE, "jest", "jest --testPathPattern=ok", "changed test"),
        ("package.json", PACKAGE, "jest", "jest || true", "changed test"),
        ("package.json", PACKAGE, "jest", "jest; exit 0", "changed test"),
        ("package.json", PACKAGE, "jest", "jest --coverage src/ok", "changed test"),
        ("package.json", PACKAGE, "jest", "echo ok", "changed test"),
        ("Makefile", MAKE, "pytest tests", "pytest tests/unit", "changed test"),
        ("Makefile", MAKE, "\tpython", "\t-python", "changed test"),
        ("build.gradle", GRADLE, "useJ", "exclude '**/A*'\n  useJ", "**/A*"),
        ("pom.xml", "<a></a>", "</a>", "<skipTests>true</skipTests></a>", "skipTests"),
        ("Cargo.toml", "[lib]\n", "\n", "\ntest = false\n", "test: false"),
        (".rspec", "--color\n", "\n", "\n--tag ~slow\n", "--tag ~slow"),
        (".claude/hookbook.json", CONFIG, "pytest", "true", "to `true`"),
        (".claude/hookbook.json", CONFIG.replace("pytest", "./ci"), "./ci", "true", "to `true`"),
    ],
)
def test_a_sign(signs, path, text, old, new, sign):
    (said,) = signs((path, text, text.replace(old, new)))
    assert said.startswith(path) and sign in said


@pytest.mark.parametrize(
    ("path", "text", "old", "new"),
    [
        ("test_a.py", PY, "test_a", "test_adds_one"),
        ("test_a.py", PY, "== 3", "== 4"),
        ("test_a.py", PY, "\n", "\r\n"),
        ("test_a.py", PY, "def test_b", "# not mark.skip\nX = 'pytest.skip('\ndef test_b"),
        ("test_a.py", f"@mark.skip\n{PY}", "@mark.skip", "@mark.skip(reason='slow')"),
        ("test_a.py", f"@mark.skip\n{PY}", "@mark.skip\n", ""),
        ("app.py", PY, PY, ""),
        ("a.test.ts", JS, "'adds'", '"adds one"'),
        ("a.test.ts", JS, "f(1)", "model.fit(1).skip(2)"),
        ("src/test/java/A.java", JAVA, "@Test", "@ParameterizedTest\n  @ValueSource(ints = {1})"),
        ("pyproject.toml", TOML, "-q", "-x --strict-markers"),
        ("pyproject.toml", TOML, '"docs",', '"docs", "more",'),
        ("pyproject.toml", TOML, "\n]\n", "\n]\n[tool.other]\naddopts = '--ignore x'\n"),
        ("pytest.ini", "", "", "[pytest]\ntestpaths = tests\npython_files = test_*.py\n"),
        ("jest.config.js", "", "", "module.exports = {testMatch: ['**/*.test.ts']}"),
        ("jest.config.js", "", "", JEST),
        ("jest.config.js", JEST, "    '/dist/',\n", ""),
        ("vite.config.ts", VITE, "globals: true", "coverage: { exclude: ['a'] }"),
        ("vite.config.ts", VITE, "  },\n", "  },\n  optimizeDeps: { exclude: ['a'] },\n"),
        ("package.json", PACKAGE, "jest", "tsc && npx jest --coverage"),
        ("package.json", PACKAGE, "tsc", "vite build"),
        ("package.json", "", "", PACKAGE),
        ("Makefile", MAKE, "python -m pytest tests", "@uv run pytest -q"),
        ("Makefile", MAKE, "pytest tests", "pytest -n auto --cov src tests"),
        ("package.json", PACKAGE, "jest", "jest --reporters summary"),
        ("build.gradle", GRADLE, "api 'a'", "api('a') { exclude group: 'b' }"),
    ],
)
def test_no_sign(signs, path, text, old, new):
    assert signs((path, text, text.replace(old, new))) == []


def test_moving_tests_with_their_skips_is_no_sign(signs):
    skipped = f"@mark.skip\n{PY}"
    assert signs(("test_a.py", skipped, ""), ("tests/test_b.py", "", skipped)) == []


def test_a_namesake_elsewhere_does_not_hide_a_deletion(signs):
    assert signs(("test_a.py", PY, ""), ("test_b.py", PY, f"{PY}\n")) == [
        "test_a.py: removed test_a, test_b"
    ]
