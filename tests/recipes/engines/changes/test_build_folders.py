"""A person's files in a build folder, and the build's own."""

import os

import pytest

from recipes.engines.changes.recovery import Recovery

HOUR = 3600
MANIFESTS = {"package.json": "{}", "mkdocs.yml": "", "pom.xml": ""}
BUILD = {"dist/index.html": "<p>", "dist/assets/app-4f2a.js": "a()", "dist/assets/a.png": "png"}


def write(folder, files, age=0):
    for name, text in files.items():
        file = folder / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)
        os.utime(file, (file.stat().st_mtime - age,) * 2)


def lost(folder, path):
    return list(Recovery(str(folder)).lost_with(path, ignored=True))


@pytest.mark.parametrize(
    ("name", "age"),
    [
        ("dist/NOTES.md", 0),
        ("dist/deploy.sh", 0),
        ("dist/.env", 0),
        ("dist/mine/todo.txt", 0),
        ("dist/README.md", 0),
        ("dist/probe.js", 10),
        ("dist/results.json", 10),
        ("dist/backup.zip", 10),
        ("dist/assets/photo.png", HOUR),
        ("site/plan.md", 0),
    ],
)
def test_what_no_build_accounts_for_would_be_lost(tmp_path, name, age):
    write(tmp_path, {**MANIFESTS, **BUILD, "README.md": "the project's"})
    write(tmp_path, {name: "mine"}, age)
    assert lost(tmp_path, name.partition("/")[0] + "/") == lost(tmp_path, name) == [name]
    assert lost(tmp_path, "dist/index.html") == []


@pytest.mark.parametrize(
    "files",
    [
        {"dist/robots.txt": "same", "public/robots.txt": "same"},
        {"dist/lib/app/a.py": "earlier", "src/app/a.py": "now"},
        {"dist/util.js": "compiled alone", "src/util.ts": "source"},
        {"dist/worker.js": "a();" * 300},
        {"dist/app-1.2.0.tar.gz": "package"},
        {"dist/about.html": "page", "dist/about.txt": "its text", "dist/about.css": "p{}"},
        {"dist/schema.py": "# @generated"},
        {"dist/env/pyvenv.cfg": "home", "dist/env/bin/activate.sh": "script"},
        {"dist/surefire-reports/ATest.txt": "passed"},
    ],
    ids=lambda files: next(iter(files)),
)
def test_output_of_another_time_is_still_output(tmp_path, files):
    write(tmp_path, {**MANIFESTS, **BUILD})
    write(tmp_path, files, HOUR)
    assert lost(tmp_path, "dist/") == []


def test_a_cache_tag_accounts_for_all_but_notes_and_scripts(tmp_path):
    cargo = {"target/CACHEDIR.TAG": "Signature", "target/.rustc_info.json": "{}", "Cargo.toml": ""}
    write(tmp_path, {**cargo, "target/debug/app.d": "app", "target/bench.sh": "mine"})
    assert lost(tmp_path, "target/") == ["target/bench.sh"]


@pytest.fixture
def built(stage):
    stage.commit({".gitignore": "dist\n", "package.json": "{}", "clean.sh": "rm -r dist\n"})
    write(stage.root, BUILD, HOUR)
    return stage


def test_a_removed_build_folder_asks_nothing_and_undo_brings_back_only_the_notes(built, session):
    session.prompt()
    built.write("dist/assets/notes.md", "mine\n")
    assert not session.is_stopped("rm -rf dist")
    session.runs("rm -rf dist")
    session.undo()
    assert built.read("dist/assets/notes.md") == "mine\n"
    assert os.listdir(built.root / "dist/assets") == ["notes.md"] and not session.said


def test_notes_that_a_clean_script_takes_are_named_and_can_be_had_back(built, session):
    os.utime(built.root / "dist", (0, 0))
    session.prompt()
    built.write("dist/assets/plan.md", "between two prompts\n")
    session.prompt()
    built.write("dist/notes.md", "during the turn\n")
    session.runs("sh clean.sh")
    assert "dist/notes.md" in session.said[0] and "was deleted" in session.said[0]
    session.undo()
    assert built.read("dist/assets/plan.md") == "between two prompts\n"
    assert built.read("dist/notes.md") == "during the turn\n"


def test_nothing_is_said_when_a_built_site_goes(stage, session):
    stage.commit({".gitignore": "site\n", "mkdocs.yml": ""})
    stage.write("site/index.html", "<p>")
    session.prompt()
    assert session.runs("rm -r site") == {} and not session.said


def test_without_a_copy_the_guard_asks_about_the_notes_alone(built, session):
    built.configure("checkpoints", enabled=False)
    assert not session.is_stopped("rm -rf dist")
    built.write("dist/notes.md", "mine\n")
    assert session.is_stopped("rm -rf dist") and session.is_stopped("git clean -fdX")
    assert not session.is_stopped("rm -rf dist/assets dist/*.html")
