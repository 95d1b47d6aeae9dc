"""The rules that hold the project together."""

import json
import re

import pytest

from generators import derived
from hookbook import catalog
from hookbook.copying.python_source import PythonSource
from tests.support import harness
from tests.support.sandbox import ROOT

pytestmark = pytest.mark.once

#: From the top down. A part imports only what lies below it, and nothing of its own row.
ORDER = [
    "scripts",
    "recipes",
    "alerts briefing envfile leftovers notes worktrees",
    "test_gate formatting linting",
    "toolchain",
    "protect guard",
    "changes",
    "effects",
    "shell",
    "client",
    "file_kinds gitpython simple_yaml",
    "common",
]
ROW = {part: number for number, row in enumerate(ORDER) for part in row.split()}
#: Its approval overrides the guards' questions, so it has to ask each guard first.
MAY_IMPORT_RECIPES = "recipes.approve_commands"


def module_name(file):
    parts = file.relative_to(ROOT).with_suffix("").parts
    return ".".join(parts).removesuffix(".__init__").removeprefix("scripts.")


MODULES = {
    module_name(file): file
    for top in ("common", "recipes", "scripts")
    for file in (ROOT / top).rglob("*.py")
}


def imports(file):
    """Every name that a file imports, inside functions and under TYPE_CHECKING too."""
    source = PythonSource(file.relative_to(ROOT).as_posix(), file.read_bytes())
    return list(source.imported_names())


@pytest.fixture(scope="module")
def graph():
    """Each of our modules, with those of ours that it imports."""
    found = {}
    for module, file in MODULES.items():
        names = [name if name in MODULES else name.rpartition(".")[0] for name in imports(file)]
        found[module] = set(names) & set(MODULES)
    return found


def part_of(module):
    top, *rest = module.split(".")
    if top == "recipes" and rest[:1] == ["engines"] and rest[1:]:
        return rest[1]
    return top if top in ("common", "recipes") else "scripts"


def reachable(graph, start):
    found = set()
    waiting = list(graph[start])
    while waiting:
        module = waiting.pop()
        if module not in found:
            found.add(module)
            waiting += graph[module]
    return found


def test_each_part_imports_only_what_lies_below_it(graph):
    upward = [
        (module, imported)
        for module in graph
        for imported in graph[module]
        if part_of(imported) != part_of(module) and ROW[part_of(imported)] <= ROW[part_of(module)]
    ]
    assert upward == []


def test_no_recipe_imports_another(graph):
    recipes = {module for module in graph if part_of(module) == "recipes"}
    assert {module for module in recipes if graph[module] & recipes} == {MAY_IMPORT_RECIPES}


def test_no_modules_import_each_other_in_a_circle(graph):
    assert [module for module in graph if module in reachable(graph, module)] == []


def test_reading_the_record_loads_neither_the_recorder_nor_the_shell(graph):
    for reader in ("recipes.engines.changes.queries", "recipes.compaction_notes"):
        needed = reachable(graph, reader)
        assert "recipes.engines.changes.recorder" not in needed
        assert not {"shell", "effects"} & set(map(part_of, needed))


def test_no_recipe_is_named_inside_common():
    for file in (ROOT / "common").rglob("*.py"):
        text = file.read_text("utf-8")
        named = [name for name in catalog.names() if "-" in name and name in text]
        assert named == [], file


def test_no_two_classes_share_a_name():
    owners = {}
    for module, file in MODULES.items():
        for name in re.findall(r"^class ([A-Z]\w*)", file.read_text("utf-8"), re.MULTILINE):
            owners.setdefault(name, []).append(module)
    assert {name: modules for name, modules in owners.items() if len(modules) > 1} == {}


def test_packages_re_export_nothing_and_there_are_no_utils():
    for top in ("common", "recipes", "scripts"):
        assert not list(ROOT.glob(f"{top}/**/util*.py"))
        for file in ROOT.glob(f"{top}/**/__init__.py"):
            assert not list(imports(file)), file


def test_generated_files_are_fresh():
    assert list(derived.stale()) == [], "run scripts/generate"


def test_worktree_events_are_never_in_the_plugin():
    hooks = json.loads((ROOT / "hooks.json").read_text())["hooks"]
    assert not {"WorktreeCreate", "WorktreeRemove"} & set(hooks)


def test_each_recipe_has_a_summary_a_scenario_and_a_page():
    for recipe in catalog.recipes():
        assert 0 < len(recipe.summary) <= 80 and recipe.play, recipe.name
        page = (ROOT / "docs" / "recipes" / f"{recipe.name}.md").read_text()
        assert page.partition("<!-- end generated -->")[2].strip(), f"{recipe.name}: write its page"


@pytest.mark.parametrize("manifest", ["marketplace.json", "plugin.json"])
def test_the_client_validates_the_plugin(client_binary, stage, manifest):
    words = ("plugin", "validate", "--strict", ROOT / ".claude-plugin" / manifest)
    done = harness.run_cli(client_binary, *words, home=stage.home, cwd=stage.home)
    assert done.returncode == 0, done.stdout + done.stderr
