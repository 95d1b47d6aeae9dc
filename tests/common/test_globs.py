import pytest

from common.globs import covers

ROOT = "/work/shop"


@pytest.mark.parametrize(
    "glob, covered, left",
    [
        ("*.lock", "uv.lock web/yarn.lock", "lock /elsewhere/uv.lock"),
        ("data", "data data/a.csv src/data/a.csv", "database src/mydata"),
        ("./data/", "data/a.csv", "src/data/a.csv"),
        ("/data", "data/a.csv /data/a.csv", "src/data/a.csv"),
        ("src/*.ts", "src/a.ts src/api/a.ts", "a.ts web/src/a.ts"),
        ("**/*.ex", "mix.ex lib/a.ex lib/b/c.ex", "a.exs"),
        ("a/**/b/**/c", "a/b/c a/x/b/c a/b/y/c a/x/b/y/z/c", "a/c ab/c"),
        ("src/generated/**", "src/generated/a/b.ts", "src/generated.ts"),
        ("~/notes/*.md", "/home/dev/notes/a.md", "notes/a.md"),
        ("", "", "a"),
    ],
)
def test_what_a_glob_covers(glob, covered, left, monkeypatch):
    monkeypatch.setenv("HOME", "/home/dev")
    for name in covered.split() + left.split():
        path = name if name.startswith("/") else f"{ROOT}/{name}"
        assert covers(glob, path, [ROOT]) == (name in covered.split()), name


def test_an_anchored_glob_starts_only_where_it_says():
    assert covers("data", f"{ROOT}/data/a.csv", [ROOT], anchored=True)
    assert covers("*.log", f"{ROOT}/logs/a.log", [ROOT], anchored=True)
    assert not covers("data", f"{ROOT}/src/data/a.csv", [ROOT], anchored=True)
    assert not covers("/data", f"{ROOT}/data/a.csv", [ROOT], anchored=True)


def test_a_root_is_no_pattern():
    assert covers("data", "/work/[old] shop/data", ["/work/[old] shop"], anchored=True)


def test_a_file_type_does_not_cover_a_folder_that_is_named_like_one():
    readme = f"{ROOT}/next.js/README.md"
    assert covers("*.js", readme, [ROOT])
    assert not covers("*.js", readme, [ROOT], by_type=True)
    assert not covers("**/*.[jt]s", readme, [ROOT], by_type=True)
    assert covers("*.js", f"{ROOT}/next.js/a.js", [ROOT], by_type=True)
    for folder in ("next.js", "*.js/", "next*"):
        assert covers(folder, readme, [ROOT], by_type=True)
