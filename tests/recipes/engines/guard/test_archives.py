"""Unpacking is stopped exactly when the real program would replace work.

The commands really run, and touch only the example project's scratch home.
"""

import gzip
import shutil
import subprocess
import sys

import pytest

from recipes.engines.effects import archive_contents
from tests.support.guard import ExampleProject

OLD = {"src/app.py": "old\n", "README.md": "old\n", ".env": "old\n", "same.txt": "same\n"}
WORK = {"src/app.py": "new\n", ".env": "new\n", "same.txt": "same\n", "../Documents/.env": "new\n"}

LOSES = [
    "tar xzf ../a.tgz",
    "tar -xf ../a.tar ./src",
    "tar xfC ../a.tar ../Documents",
    "tar -C .. -C Documents --extract --file=../a.tar",
    "tar xf ../top.tar --strip-components 1",
    "tar x < ../a.tar",
    "gzip -dc ../a.tgz | tar xf - --exclude .env",
    "tar -C ../old -cf - src | tar xf -",
    "head -c 99999 ../a.tar | tar x ./.env",
    "unzip -oq ../a.zip",
    "unzip -oj ../a src/app.py -d src",
    "yes | unzip ../a.zip -x .env",
    "python3 -m zipfile -e ../a.zip .",
    "python3 -m tarfile -e ../a.tgz",
    "gunzip -f .env.gz",
]
KEEPS = [
    "tar tf ../a.tar",
    "tar xf ../a.tar ./README.md ./same.txt",
    "tar xf ../a.tar -C docs",
    "tar xf ../a.tar --exclude src --exclude '.e*'",
    "tar xf ../top.tar",
    "tar xkf ../a.tar",
    "tar xOf ../a.tar",
    "tar xf ../a.tar --keep-newer-files",
    "tar xf ../missing.tar",
    "tar xf README.md",
    "tar -C ../old --exclude app.py -cf - src | tar xf -",
    "unzip ../a.zip",
    "unzip -n ../a.zip",
    "unzip -o ../a.zip -d new",
    "unzip -o ../a.zip -x .env 'src/*'",
    "gunzip .env.gz",
]


@pytest.fixture(scope="module")
def packed(tmp_path_factory):
    project = ExampleProject(tmp_path_factory.mktemp("packed"))
    project.write({f"../old/{name}": text for name, text in OLD.items()})
    for form in ("tar", "gztar", "zip"):
        shutil.make_archive(str(project.home / "a"), form, project.home / "old")
    (project.home / "a.tar.gz").rename(project.home / "a.tgz")
    shutil.make_archive(str(project.home / "top"), "tar", project.home, "old")
    return project


@pytest.fixture
def project(packed):
    packed.write(WORK)
    (packed.root / ".env.gz").write_bytes(gzip.compress(b"old\n"))
    yield packed
    packed.git("checkout", "-q", ".")
    packed.git("clean", "-fdxq")


@pytest.mark.skipif(sys.platform != "linux", reason="some options are GNU tar's")
@pytest.mark.parametrize("line", LOSES + KEEPS)
def test_the_verdict_is_what_really_happens(project, line):
    if "unzip " in line and not shutil.which("unzip"):
        pytest.skip("no unzip")
    rules = project.rules(line)
    quiet = {"stdin": subprocess.DEVNULL, "capture_output": True, "check": False}
    subprocess.run(line, shell=True, cwd=project.root, env=project.env, **quiet)
    is_lost = any((project.root / name).read_text() != text for name, text in WORK.items())
    assert is_lost == (line in LOSES)
    assert rules == (["files.overwrite"] if is_lost else [])


def test_other_programs_that_unpack(project):
    for line in ("jar xf ../a.zip", "7z x -y ../a.zip", "7z e -aoa -osrc ../a.zip src"):
        assert project.rules(line) == ["files.overwrite"], line
    for line in ("jar tf ../a.zip", "7z x ../a.zip", "7z x -y -aos ../a.zip"):
        assert project.rules(line) == [], line


def test_a_stop_names_only_what_would_be_lost(project):
    (finding,) = project.judge("tar xf ../a.tar").findings
    assert ".env" in finding.at_stake and "src/app.py" in finding.at_stake
    assert "README.md" not in finding.at_stake and "same.txt" not in finding.at_stake
    assert project.rules("git stash -a && tar xf ../a.tar") == []


def test_an_archive_that_is_not_read_in_time_asks_only_if_it_fills_a_folder_with_work(
    project, monkeypatch
):
    def first_member_only(name):
        def members(file, deadline):
            yield archive_contents._Member(name, 0, 0, lambda: None)
            raise archive_contents.OutOfTime

        monkeypatch.setattr(archive_contents, "_members_in", members)
        return project.rules("tar xf ../a.tar")

    assert first_member_only("src/first.py") == ["files.unknown-target"]
    assert first_member_only("docs/first.md") == first_member_only("new/first.md") == []


def test_undo_brings_back_a_file_outside_the_project(stage):
    stage.write("../old/plan.txt", "old\n")
    shutil.make_archive(str(stage.home / "a"), "tar", stage.home / "old")
    stage.write("../Documents/plan.txt", "mine\n")
    stage.only("checkpoints")
    stage.start()
    stage.agent_runs("tar xf ../a.tar -C ../Documents")
    assert stage.read("../Documents/plan.txt") == "old\n"
    assert stage.cli("undo", "--yes").returncode == 0
    assert stage.read("../Documents/plan.txt") == "mine\n"
