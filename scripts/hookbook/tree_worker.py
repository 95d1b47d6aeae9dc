"""The script that `tree_process` starts, to load or run recipes or play a scenario in one tree.

It reads a JSON request from the first line of stdin, and writes a JSON response to stdout. The
`common` and `recipes` that it imports are that tree's, which may be of an older version. So it
imports them inside functions, once the tree is on the path, and uses only names that every release
has. Only the running installation is asked about the folders of own recipes.
"""

from __future__ import annotations

import importlib
import json
import os
import shutil
import sys
import traceback
from contextlib import redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from common.option import Option
    from common.recipe import Recipe
    from common.stage import Stage

_TREE_PACKAGES = ("common", "recipes", "hookbook")
_OPTION_FIELDS = (
    *("default", "help", "choices", "minimum", "maximum", "packages"),
    *("user_only", "secret", "all_or_nothing", "adds_up"),
)
_OPTION_FUNCTIONS = ("check", "loosens", "known_keys")


def describe(recipe: Recipe) -> dict[str, Any]:
    """A recipe's declaration, as JSON with the fields of `RecipeDeclaration`."""
    always: Any = recipe.always
    if isinstance(always, set):  # an older version lists only the events
        always = {event: recipe.events[event] for event in always}
    return {
        "name": recipe.name,
        "default": recipe.default,
        "order": recipe.order,
        "guard": recipe.guard,
        "user_only": recipe.user_only,
        "events": {event: list(tools) for event, tools in recipe.events.items()},
        "timeouts": recipe.timeouts,
        "spinners": getattr(recipe, "spinners", {}),  # the tree may be a copy of an older version
        "always": {event: list(tools) for event, tools in always.items()},
        "has_scenario": recipe.play is not None,
    }


def make_stage(setup: dict[str, Any]) -> Stage:
    """A stage with one recipe on. `scenarios.ScenarioRunner` makes the `setup`."""
    from common.stage import Stage

    stage = Stage(Path(setup["folder"]), setup["launcher"])
    stage.env["HOOKBOOK_PYTHON"] = setup["python"]
    for name, enabled in setup["enabled"].items():
        stage.configure(name, enabled=enabled)
    for place, package_folder in setup["packages"].items():
        link = stage.state_dir / place
        link.parent.mkdir(parents=True, exist_ok=True)
        if sys.platform == "win32":  # where making a link needs a privilege
            shutil.copytree(package_folder, link)
        else:
            link.symlink_to(package_folder)
    if setup["own"]:
        _copy_own_recipe(stage, *setup["own"])
    return stage


def _copy_own_recipe(stage: Stage, path: str, scope: str) -> None:
    """Give the stage an own recipe, with the helpers and data beside it but no other recipe."""
    source = Path(path)
    home = stage.config_dir if scope == "user" else stage.root / ".claude"
    others = [file.name for file in source.parent.glob("[!_]*.py") if file != source]
    shutil.copytree(
        source.parent,
        home / "recipes",
        ignore=lambda folder, _: others if Path(folder) == source.parent else [],
        ignore_dangling_symlinks=True,
    )
    stage.write(".git/info/exclude", "/.claude/recipes/\n")


def steps_of(stage: Stage) -> list[tuple[str, list[str]]]:
    """Each step of the stage's story and the hook's answer, without scratch paths and ids."""

    def shorten(text: str) -> str:
        for folder, short in ((stage.home, "~"), (stage.folder, "")):
            text = text.replace(str(folder), short).replace(folder.as_posix(), short)
        return text.replace(stage.session_id, "SESSION")

    steps = []
    for event, answer in stage.story:
        sentences = answer.in_words() if answer else []
        steps.append((shorten(event), list(map(shorten, sentences))))
    return steps


def _load(root: Path, recipes: list[str], modules: list[str]) -> dict[str, Any]:
    declarations = []
    errors = []
    for name in recipes:
        try:
            declarations.append(describe(_load_recipe(name)))
        except (Exception, SystemExit) as error:
            errors.append(_locate(error, root, _path_of(name)))
    for module in modules:
        try:
            importlib.import_module(module)
        except (Exception, SystemExit) as error:
            if not _is_missing_package(error):
                errors.append(_locate(error, root, module))
    return {"declarations": declarations, "errors": errors}


def _about_options(root: Path, request: dict[str, Any]) -> dict[str, Any]:
    """Describe a recipe with its options, or call a function of one. See `copied_recipe`."""
    try:
        recipe = _load_recipe(request["recipe"])
    except (Exception, SystemExit) as error:
        return {"error": _locate(error, root, _path_of(request["recipe"]))}
    if request["action"] == "call":
        function = getattr(recipe.options[request["option"]], request["function"])
        return {"result": function(*request["arguments"])}
    options = {key: _describe_option(option) for key, option in recipe.options.items()}
    return {**describe(recipe), "doc": recipe.doc, "options": options}


def _describe_option(option: Option) -> dict[str, Any]:
    declared = vars(option)  # an older version has fewer fields
    return {
        "fields": {name: declared[name] for name in _OPTION_FIELDS if name in declared},
        "items": option.items.__name__,
        "functions": [name for name in _OPTION_FUNCTIONS if declared[name]],
    }


def _path_of(name: str) -> str:
    return f"recipes/{name.replace('-', '_')}.py"


def _requested_recipe(request: dict[str, Any]) -> Recipe:
    if not request["own"]:
        return _load_recipe(request["recipe"])
    from common.runtime.own_recipes import OwnRecipe

    return OwnRecipe(*request["own"]).load()


def _load_recipe(name: str) -> Recipe:
    module = importlib.import_module(f"recipes.{name.replace('-', '_')}")
    if not hasattr(module, "recipe"):
        raise ValueError("it defines no `recipe`. Start the name of a helper module with _")
    recipe: Recipe = module.recipe
    if recipe.name != name:
        raise ValueError(f"it must name its recipe {name}, not {recipe.name}")
    return recipe


def _is_missing_package(error: BaseException) -> bool:
    """Whether it is for want of a third-party package, which `setup` can install later."""
    if not isinstance(error, ModuleNotFoundError):
        return False
    return str(error.name).partition(".")[0] not in _TREE_PACKAGES


def _locate(error: BaseException, root: Path, fallback_path: str) -> dict[str, Any]:
    """The error, with the innermost line of the tree's code that led to it."""
    found = {"path": fallback_path, "line": 0, "cause": f"{type(error).__name__}: {error}"}
    for frame in traceback.extract_tb(error.__traceback__):
        file = Path(frame.filename)
        if file.is_relative_to(root):
            found["path"] = file.relative_to(root).as_posix()
            found["line"] = frame.lineno
    return found


def _lend_modules(folder: str) -> None:
    """Let this process take from `folder` what the tree's `common` lacks, such as the stage.

    The hooks that a scenario starts are other processes, which have only the tree.
    """
    import common

    common.__path__.append(folder)


def _play(request: dict[str, Any]) -> dict[str, Any]:
    setup = request["setup"]
    _lend_modules(setup["common"])
    from common.stage import Unavailable, Unmet

    recipe = _requested_recipe(request)
    if not recipe.play:
        return {"outcome": "skipped", "reason": "it has no scenario"}
    stage = None
    result: dict[str, Any] = {"outcome": "ok"}
    try:
        stage = make_stage(setup)
        recipe.play(stage)
    except Unavailable as error:
        result.update(outcome="skipped", reason=str(error))
    except Unmet as error:
        result.update(outcome="failed", reason=str(error))
    except Exception as error:
        line = traceback.extract_tb(error.__traceback__)[:2][-1].lineno  # the scenario's own frame
        result.update(outcome="failed", reason=f"line {line}: {type(error).__name__}: {error}")
    if stage:
        result.update(steps=steps_of(stage), tracebacks=tracebacks_of(stage))
    return result


def tracebacks_of(stage: Stage) -> list[str]:
    """The tracebacks of the stage's hooks: the dispatcher's on stderr, and recipes' in the log."""
    answers = [answer for _, answer in stage.story if answer]
    tracebacks = [answer.stderr for answer in answers if "Traceback" in answer.stderr]
    for log_file in stage.state_dir.glob("log/*.jsonl"):
        for line in log_file.read_bytes().splitlines():
            outcomes = json.loads(line).get("recipes", [])
            tracebacks += [outcome["error"] for outcome in outcomes if "error" in outcome]
    return tracebacks


def main() -> None:
    request = json.loads(sys.stdin.buffer.readline())
    root = Path(request["root"])
    sys.path[:0] = [str(root), str(root / "scripts")]
    sys.path += request["package_folders"]
    if request["action"] == "answer":  # as a hook does, to the event on the rest of stdin
        with redirect_stdout(sys.stderr):
            _requested_recipe(request).main()
    with os.fdopen(os.dup(sys.stdout.fileno()), "w") as response:
        os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # a recipe may print
        if request["action"] == "play":
            json.dump(_play(request), response)
        elif request["action"] in ("options", "call"):
            json.dump(_about_options(root, request), response)
        else:
            json.dump(_load(root, request["recipes"], request["modules"]), response)


if __name__ == "__main__":
    main()
