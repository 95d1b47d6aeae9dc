"""Copy recipes into the project, for teammates who have no plugin.

They go, with what they import, into .claude/hooks/hookbook/ and are registered
in .claude/settings.json. Without names it updates and registers what is there.
A file that was edited there is kept unless you agree, or add --force.

examples:
  hookbook copy block-dangerous-commands format-on-edit
  hookbook copy
  hookbook copy --remove format-on-edit
"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from common import installation
from hookbook import catalog, hook_entries
from hookbook.console import CommandError, Console
from hookbook.project_copy import ProjectCopy


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("names", nargs="*", metavar="NAME", help="recipes")
    parser.add_argument("--remove", action="store_true", help="take these recipes out again")
    parser.add_argument("--force", action="store_true", help="discard local edits")


def run(args: Namespace, console: Console) -> int:
    copy = ProjectCopy(console)
    copy.require_trust()
    if args.remove:
        return _remove(copy, args, console)
    names = catalog.known(args.names, catalog.names() + copy.own)
    copy.copied = sorted({*copy.copied, *names} - {*copy.own})
    if not copy.copied and not copy.own:
        if hook_entries.register(copy.settings_file, installation.COPY_LAUNCHER, {}):
            console.say("Nothing is copied here, so its hooks were taken out of the settings.")
            return 0
        raise CommandError(f"nothing is copied here yet. Name recipes: {console.command('list')}")
    copy.update(args.force)
    console.say(f"{copy.root} holds {', '.join(copy.copied + copy.own)}.")
    console.say("Commit it together with .claude/settings.json.")
    return 0


def _remove(copy: ProjectCopy, args: Namespace, console: Console) -> int:
    if not args.names:
        raise CommandError(f"name what to remove: {', '.join(copy.copied + copy.own) or 'nothing'}")
    for name in catalog.known(args.names, catalog.names() + copy.own):
        if name not in copy.copied + copy.own:
            raise CommandError(f"{name} is not copied into {copy.folder}.")
    names = catalog.known(args.names, copy.copied + copy.own)
    own = [name for name in names if name in copy.own]
    for name in own:
        question = f"{name} is this project's own recipe. Delete {copy.recipe_file(name)}?"
        if not args.force and not console.confirm(question):
            disable = console.command(f"disable {name} --project")
            raise CommandError(
                f"{name} is this project's own recipe, and removing it deletes its file. Add "
                f"--force for that, or switch it off: {disable}"
            )
    copy.copied = [name for name in copy.copied if name not in names]
    copy.own = [name for name in copy.own if name not in names]
    copy.update(args.force)
    for name in own:
        copy.recipe_file(name).unlink()
    copy.sweep()
    console.say(
        f"Removed {', '.join(names)} from {installation.COPY_DIR} and .claude/settings.json."
    )
    return 0
