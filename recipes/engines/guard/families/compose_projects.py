"""Whether `docker compose down -v` is aimed at volumes that only tests use.

A volume belongs to the project, which is named after the folder. A second file in that folder
shares every volume that it declares under the same name, whatever the file is called.
"""

from __future__ import annotations

import os

from recipes.engines.guard.families.name_hints import is_throwaway
from recipes.engines.guard.families.target_files import read_start

TYPE_CHECKING = False
if TYPE_CHECKING:
    from recipes.engines.shell.call_patterns import PatternCall
    from recipes.engines.shell.command import Command

_MAIN_FILES = ("compose.yaml", "compose.yml", "docker-compose.yaml", "docker-compose.yml")


def is_test_project(call: PatternCall) -> bool:
    command = call.command
    names = call.values("-p|--project-name") or [command.env.get("COMPOSE_PROJECT_NAME", "")]
    if is_throwaway(names[-1]):
        return True
    files = call.values("-f|--file")
    return bool(files) and all(_is_only_for_tests(file, command) for file in files)


def _is_only_for_tests(file: str, command: Command) -> bool:
    text = read_start(file, command)
    if any(line.startswith("name:") and is_throwaway(line) for line in text.split("\n")):
        return True
    folder, name = os.path.split(file)
    if is_throwaway(os.path.basename(folder)):
        return True
    main_texts = [read_start(os.path.join(folder, main), command) for main in _MAIN_FILES]
    return is_throwaway(name) and _volumes(text).isdisjoint(_volumes("\n".join(main_texts)))


def _volumes(text: str) -> set[str]:
    """The keys directly under the top-level `volumes:` of a Compose file."""
    names = set()
    in_section = False
    key_indent = 0
    for line in text.splitlines():
        content = line.lstrip()
        if not content or content.startswith("#"):
            continue
        indent = len(line) - len(content)
        if indent == 0:
            in_section = content.startswith("volumes:")
            key_indent = 0
        elif in_section and key_indent in (0, indent):
            key_indent = indent
            names.add(content.partition(":")[0].strip("'\""))
    return names
