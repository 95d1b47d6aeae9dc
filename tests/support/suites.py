"""The test commands that are detected in a scratch project."""

from common.project import Project
from recipes.engines.test_gate import suites


def suites_for(folder, files, *changed):
    """Write the files, and give the suites for the changed ones."""
    for path, content in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content.encode())
    return suites.for_changes(Project(str(folder)), "", changed or ["README.md"])
