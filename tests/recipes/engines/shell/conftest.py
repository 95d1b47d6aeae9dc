"""A small folder for commands to start in."""

import pytest


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("walk").resolve()
    for name in ("a.txt", "b c.txt", ".hidden", "src/x.py", "src/deep/y.py"):
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).touch()
    return folder
