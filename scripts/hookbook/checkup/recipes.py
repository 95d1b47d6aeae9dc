"""The recipes that are on: their config, their packages, and whether they really answer."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from common import installation
from common.text import count
from hookbook import catalog, installer
from hookbook.checkup import plugin
from hookbook.checkup.finding import Finding, edit, note, ok, problem
from hookbook.console import CommandError, Console
from hookbook.copied_tree import CopiedTree
from hookbook.rehearsal import Part, Rehearsal


def config(console: Console) -> Iterator[Finding]:
    files = [layer.path for layer in console.config.layers]
    problems = catalog.config_problems(console.config, console.own_recipes())
    for text in problems:
        yield problem("config", text, edit(next(file for file in files if text.startswith(file))))
    if not problems:
        present = [file for file in files if Path(file).exists()]
        yield ok("config", ", ".join(present) or "no file, so the defaults apply")


def enabled(console: Console) -> list[Part]:
    """Each with the tree that runs it here: the copy, the plugin, or failing both, this one."""
    copied, installed = console.copied_recipes(), plugin.root(console)
    if not installed or not plugin.launcher(installed).exists():
        installed = None if copied else catalog.ROOT
    offered = catalog.names(installed) if installed else []
    parts = [
        Part(recipe, installed)
        for recipe in catalog.recipes()
        if installed and recipe.name in offered and recipe.name not in copied
    ]
    try:
        copy = CopiedTree(Path(console.copy_root))
        parts += [Part(copy.load(name), copy.root) for name in copied]
    except CommandError:  # the check of the copy reports it
        pass
    return [part for part in parts if catalog.is_on(part.recipe, console.config, copied)]


def answers(parts: list[Part], console: Console) -> Iterator[Finding]:
    ready = []
    for part in parts:
        for_options = catalog.option_packages([part.recipe], console.config)
        missing = installer.missing([], [*part.requirements, *for_options])
        if missing:
            text = f"it needs {', '.join(missing)}, which is not installed."
            yield problem(part.recipe.name, text, console.command("setup"))
        else:
            ready.append(part)
    with Rehearsal(installer.hook_python(), borrow=False) as scratch:
        for part, played in zip(ready, scratch.play_all(ready, console)):
            name = part.recipe.name
            if played.outcome == "ok":
                sent = sum(1 for _, said in played.steps if said)
                yield ok(name, f"answered {count(sent, 'event')} as it should")
            elif played.outcome == "skipped":
                yield note(name, f"not tried: {played.why}.")
            else:
                yield problem(name, f"{played.why}.", _repair(part, console))


def _repair(part: Part, console: Console) -> str:
    if part.root != Path(console.copy_root):
        return f"claude plugin uninstall {plugin.ID} && {plugin.INSTALL}"
    if part.recipe.name in console.own_recipes():
        return edit(installation.recipe_file(part.recipe.name, str(part.root)))
    return console.command("copy --force")
