"""Which edits to tests count as making the tests check less."""

from types import SimpleNamespace

import pytest

from recipes.engines.test_gate.weakening import find_in

PY = "def test_a():\n    assert f(1) == 2\n\n\ndef test_b():\n    assert f(2) == 3\n"
JS = "it('adds', () => {\n  expect(f(1)).toBe(2);\n});\n"
GO = 'func TestA(t *testing.T) {\n\tt.Log("a")\n}\n'
RUST = "mod tests {\n    #[test]\n    fn adds() {\n        f();\n    }\n}\n"
JAVA = "class A {\n  @Test\n  public void adds() {\n    f();\n  }\n}\n"
CSHARP = "class A\n{\n  [Fact]\n  public void Adds()\n  {\n    F();\n  }\n}\n"
RUBY = "describe A do\n  it 'adds' do\n    f\n  end\nend\n"


@pytest.fixture
def suspicions(tmp_path):
    def of(*edits):
        changes = []
        for number, (path, old, new) in enumerate(edits):
            file = tmp_path / str(number)
            file.write_bytes(new.encode())
            facts = {"written": True, "certain": True, "existed": True, "is_link": False}
            changes.append(SimpleNamespace(path=path, file=str(file), before=old.encode, **facts))
        return find_in(changes)

    return of


@pytest.mark.parametrize(
    ("path", "text", "old", "new", "expected"),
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
    ],
)
def test_a_weakening(suspicions, path, text, old, new, expected):
    (said,) = suspicions((path, text, text.replace(old, new)))
    assert said.startswith(path) and expected in said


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
    ],
)
def test_no_weakening(suspicions, path, text, old, new):
    assert suspicions((path, text, text.replace(old, new))) == []


def test_moving_tests_with_their_skips_is_no_weakening(suspicions):
    skipped = f"@mark.skip\n{PY}"
    assert suspicions(("test_a.py", skipped, ""), ("tests/test_b.py", "", skipped)) == []


def test_a_namesake_elsewhere_does_not_hide_a_deletion(suspicions):
    assert suspicions(("test_a.py", PY, ""), ("test_b.py", PY, f"{PY}\n")) == [
        "test_a.py: removed test_a, test_b"
    ]
