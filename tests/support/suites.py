"""The test commands that are detected in a scratch project."""

import json

from common.project import Project
from recipes.engines.test_gate import suites


def choice_for(folder, files, *changed):
    """Write the files, and give the choice of suites for the changed ones."""
    for path, content in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content.encode())
    return suites.for_changes(Project(str(folder)), "", changed or ["README.md"])


def suites_for(folder, files, *changed):
    return choice_for(folder, files, *changed).suites


def package(name, test="", **more):
    """The text of a package.json."""
    return json.dumps({"name": name, "scripts": {"test": test}, **more})


def install(folder, *programs):
    """Put programs that do nothing into a folder."""
    folder.mkdir(parents=True, exist_ok=True)
    for program in programs:
        (folder / program).write_text("#!/bin/sh\n")
        (folder / program).chmod(0o755)
