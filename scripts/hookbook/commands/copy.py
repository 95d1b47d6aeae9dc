"""Copy recipes into the project, for teammates who have no plugin.

They go, with what they import, into .claude/hooks/hookbook/ and are registered
in .claude/settings.json. Without names it updates and registers what is there.
A file that was edited there is kept unless you agree, or add --force. If an edited
file or a recipe of your own would not work after the update, nothing is changed.

A bare copy holds only what its hooks run, and no commands such as log or pause.
It stays bare until you give --plain.

examples:
  hookbook copy --bare task-rules
  hookbook copy block-dangerous-commands format-on-edit
  hookbook copy
  hookbook copy --remove format-on-edit
"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from common import installation
from hookbook import catalog, config_file
from hookbook.console import CommandError, Console
from hookbook.copying.project_copy import ProjectCopy

#: The recipes that are of no use without a command, and that command.
_NEEDS_COMMAND = {"checkpoints": "undo"}


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("names", nargs="*", metavar="NAME", help="recipes")
    kind = parser.add_mutually_exclusive_group()
    kind.add_argument("--bare", action="store_true", help="leave out the commands")
    kind.add_argument("--plain", action="store_true", help="give a bare copy its commands")
    action = parser.add_mutually_exclusive_group()
    action.add_argument("--remove", action="store_true", help="take these recipes out again")
    action.add_argument("--dry-run", action="store_true", help="only say how much it would add")
    parser.add_argument("--force", action="store_true", help="discard local edits")


def run(args: Namespace, console: Console) -> int:
    copy = ProjectCopy.for_update(console)
    names = _checked_names(args.names, copy, console)
    if args.bare or args.plain:
        copy.bare = args.bare
    if args.remove:
        _remove(copy, names, console, force=args.force)
    elif names or copy.recipes:
        _add(copy, names, console, force=args.force, dry_run=args.dry_run)
    elif not args.dry_run and copy.register({}):
        console.say("Nothing is copied here, so its hooks were taken out of the settings.")
    else:
        raise CommandError(f"nothing is copied here yet. Name recipes: {console.command('list')}")
    return 0


def _checked_names(typed: list[str], copy: ProjectCopy, console: Console) -> list[str]:
    """Raises CommandError for a name that is neither Hookbook's nor in the copy."""
    known = catalog.names() + copy.own
    own = console.folder_recipes()
    names = catalog.check_names(typed, [*known, *own])
    for name in names:
        if name not in known:
            path = config_file.shown(own[name].path, console)
            folder = console.unbroken(f"{installation.COPY_DIR}/recipes/")
            raise CommandError(
                f"{name} is not one of Hookbook's. To have the copy run it, move {path} to "
                f"{folder} and run: {console.command('copy')}"
            )
    return names


def _add(
    copy: ProjectCopy, names: list[str], console: Console, *, force: bool, dry_run: bool
) -> None:
    copy.copied = sorted({*copy.copied, *names}.difference(copy.own))
    _check_can_be_bare(copy)
    if dry_run:
        copy.announce(copy.plan(discard=copy.plan().edited if force else ()))
        console.say("Nothing was changed.")
        return
    copy.update(force=force)
    copy.install_packages()
    lacks = ", and no commands" if copy.bare else ""
    console.say(f"{copy.root} holds {', '.join(copy.recipes)}{lacks}.")
    console.say("Commit it together with .claude/settings.json.")


def _check_can_be_bare(copy: ProjectCopy) -> None:
    for name, command in _NEEDS_COMMAND.items():
        if copy.bare and name in copy.copied:
            raise CommandError(
                f"{name} is of no use without `{command}`, and a bare copy has no commands. "
                f"Leave {name} out, or make a copy with --plain."
            )


def _remove(copy: ProjectCopy, names: list[str], console: Console, *, force: bool) -> None:
    if not names:
        raise CommandError(f"name what to remove: {', '.join(copy.recipes) or 'nothing'}")
    for name in names:
        if name not in copy.recipes:
            raise CommandError(f"{name} is not copied into {copy.project_folder}.")
    own = [name for name in names if name in copy.own]
    if not force:
        for name in own:
            _confirm_deletion(copy, name, console)

    copy.copied = [name for name in copy.copied if name not in names]
    copy.own = [name for name in copy.own if name not in names]
    _check_can_be_bare(copy)
    copy.update(force=force)
    for name in own:
        copy.recipe_file(name).unlink()
    copy.remove_clutter()
    copy.install_packages()
    removed = ", ".join(names)
    console.say(f"Removed {removed} from {installation.COPY_DIR} and .claude/settings.json.")


def _confirm_deletion(copy: ProjectCopy, name: str, console: Console) -> None:
    if console.confirm(f"{name} is this project's own recipe. Delete {copy.recipe_file(name)}?"):
        return
    disable = console.command(f"disable {name} --project")
    raise CommandError(
        f"{name} is this project's own recipe, and removing it deletes its file. Add "
        f"--force for that, or switch it off: {disable}"
    )
