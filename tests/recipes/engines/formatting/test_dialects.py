import pytest

from recipes.engines.formatting.dialects import is_foreign


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("s.yaml", "name: {{ .Release.Name }}\n"),
        ("s.yml", "{% if tls %}\nport: 443\n{% endif %}\n"),
        ("database.yml", "pool: <%= ENV['POOL'] %>\n"),
        ("o.html", '{% include "orders/list.html" with orders=orders %}\n'),
        ("o.html", '<a href="{{ url }}">a</a>\n'),
        ("post.md", "{{< figure src=a >}}\n"),
        ("page.md", "!!! note\n    Indented.\n"),
        ("a.js", "const port = {{ port }};\n"),
        ("{{cookiecutter.name}}/a.py", "a=1\n"),
        ("solve.m", "function y = f(x)\n  y = x';\nend\n"),
        ("de.ts", '<?xml version="1.0"?>\n<TS></TS>\n'),
        ("a.sh", "#!/bin/zsh\nprint ${(U)a}\n"),
    ],
)
def test_templates_and_namesakes_are_foreign(name, text):
    assert is_foreign(f"/shop/{name}", text.encode())


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("ci.yml", "key: ${{ runner.os }}\n"),
        ("play.yml", 'path: "{{ home }}/a"\n'),
        ("a.ts", 'let a="{{ b }}"\nlet t = `\n{{ n }}`\n'),
        ("a.tsx", "<A style={{ color }} />\n"),
        ("a.vue", "<template>{{ a }}</template>\n"),
        ("a.py", 'T = """\n{% block a %}\n"""\n'),
        ("a.md", "Write `{{ a }}`, or\n```\n{% b %}\n```\n"),
        ("a.c", "int a[1][1] = {{1}};\n"),
        ("view.m", '#import "view.h"\n'),
    ],
)
def test_code_that_only_mentions_tags_is_not(name, text):
    assert not is_foreign(f"/shop/{name}", text.encode())


def test_all_of_a_charts_templates_are_foreign(tmp_path):
    (tmp_path / "Chart.yaml").touch()
    assert is_foreign(str(tmp_path / "templates" / "s.yaml"), b'a: "{{ include "b" . }}"\n')
    assert not is_foreign(str(tmp_path / "values.yaml"), b"a: 1\n")
