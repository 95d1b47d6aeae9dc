"""What counts as evidence that a file is output."""

import pytest

from recipes.engines.changes.recovery import Recovery

LARGE = "x" * 1_100_000


def lost(folder, files, **knowledge):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    name, slash, _ = next(iter(files)).partition("/")
    return list(Recovery(str(folder), **knowledge).lost_with(name + slash, ignored=True))


@pytest.mark.parametrize(
    "files",
    [
        {"node_modules/a/logo.png": LARGE},
        {"dist/assets/intro.mp4": LARGE, "dist/index.html": "<p>", "package.json": "{}"},
        {"dist/bundle.js": LARGE},
        {"build/main.o": LARGE},
        {"anything/debug/app": LARGE, "anything/CACHEDIR.TAG": "Signature"},
        {"vendor/lib/test.key": "x", "composer.json": "{}"},
        {"bin/Debug/app.json": "{}", "bin/Debug/app.dll": "1", "App.csproj": "<Project/>"},
        {"schema.ts": "// @generated\n"},
        {"empty": ""},
    ],
    ids=lambda files: next(iter(files)),
)
def test_output_needs_no_copy(tmp_path, files):
    assert lost(tmp_path, files) == []


@pytest.mark.parametrize(
    "files",
    [
        {"labels.csv": "1"},
        {"recordings/take.wav": "1"},
        {"out/results.json": LARGE},
        {"out/model.pt": "1"},
        {"build/model.pt": "1", "pyproject.toml": ""},
        {".env": "# auto-generated\nA=1"},
    ],
    ids=lambda files: next(iter(files)),
)
def test_being_ignored_is_no_evidence_even_with_a_copy(tmp_path, files):
    assert lost(tmp_path, files, store_holds=lambda file: True) == [next(iter(files))]


def test_a_small_file_in_a_doubtful_folder_needs_a_copy(tmp_path):
    files = {"bin/deploy.js": "1"}
    assert lost(tmp_path, files) == ["bin/deploy.js"]
    assert lost(tmp_path, files, store_holds=lambda file: True) == []


def test_a_folder_with_tracked_files_is_no_output(tmp_path):
    files = {"build/local.sh": "1", "package.json": "{}"}
    assert lost(tmp_path, files, tracks=lambda folder: True) == ["build/local.sh"]
