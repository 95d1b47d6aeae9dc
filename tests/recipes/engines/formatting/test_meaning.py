import pytest

from recipes.engines.formatting.meaning import is_same_but_for_layout


@pytest.mark.parametrize(
    ("name", "source", "output", "same"),
    [
        ("a.py", "''' a '''\nx=u'ab' 'cd'", '"""a"""\nx = "abcd"', True),
        ("a.py", "x = (a + b) * c", "x = a + b * c", False),
        ("a.py", "x = 1  # why", "x = 1", False),
        ("a.js", "f(x=>.50e+3,0XAB)", "f((x) => 0.5e3, 0xab);", True),
        ("a.js", "a = '✔'", "a = '√'", False),
        ("a.js", "if (!a) b(1)", "if (a) b(1)", False),
        ("a.js", "b(1)", "b(2)", False),
        ("a.json", '{"a":[1,2]}', '{ "a": [2, 1] }', False),
        ("a.md", "1. one\n1. two\n3. six", "1. one\n1. two\n1. six", True),
        ("a.sh", "port[web-app]=80", "port[web - app]=80", False),
        ("a.sh", "echo ${port[a/b]}", "echo ${port[a / b]}", False),
        ("a.sh", "[ -f a ]&&b=`c`", "[ -f a ] && b=$(c)", True),
        ("a.cc", "namespace a {\n}", "namespace a {\n} // namespace a", True),
    ],
)
def test_what_counts_as_layout(name, source, output, same):
    assert is_same_but_for_layout(name, source.encode(), output.encode()) == same
