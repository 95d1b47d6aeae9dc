"""Commands that git runs: aliases, `bisect run`, `rebase --exec` and `submodule foreach`."""

from __future__ import annotations

import os

from common.repository import find_root
from recipes.engines.shell.arguments import Arguments
from recipes.engines.shell.command import Command, join_path
from recipes.engines.shell.git_call import GitCall
from recipes.engines.shell.unknown import is_known, placeholder
from recipes.engines.shell.wrappers.wrapped import Wrapped, quote, wrap


def git(command: Command) -> list[Wrapped]:
    """What a git command runs in its turn."""
    call = GitCall(command)
    if call.may_be_alias():
        return _alias(call)
    if call.subcommand == "bisect" and call.args[:1] == ["run"]:
        return wrap(call.args[1:])
    if call.subcommand == "rebase":
        return [Wrapped(line) for line in call.arguments.values("-x", "--exec")]
    if call.subcommand == "submodule" and "foreach" in call.args:
        rest = call.args[call.args.index("foreach") + 1 :]
        line = " ".join(Arguments(rest, permute=False).operands)
        return [Wrapped(line, folder) for folder in _submodules(call)]
    return []


def _alias(call: GitCall) -> list[Wrapped]:
    key = f"alias.{call.subcommand}"
    root = None
    if call.directory and is_known(call.directory) and os.path.isdir(call.directory):
        root = find_root(call.directory)
    text = call.config.get(key)
    if text is None and root:
        text = _setting(key, root, call.command)
    if not text:
        return []
    args = " ".join(map(quote, call.args))
    if not text.startswith("!"):
        wrapped = Wrapped(f"git {text} {args}", call.cwd)
        wrapped.restates_wrapper = True
        return [wrapped]
    cwd = call.cwd
    if root and call.command.place is None:  # a shell alias runs at the top of the checkout
        cwd = join_path("/", root)
    return [Wrapped(f"{text[1:]} {args}", cwd)]


def _setting(key: str, root: str, command: Command) -> str:
    """Ask git for a setting, once for each script. A failure is noted on the command."""
    import common.git  # no everyday command needs it

    script = command.script
    cache_key = ("git setting", (root, key))
    if cache_key not in script.cache:
        # Half of what is left, so that the rest of the text is still read if git hangs.
        seconds = round(script.seconds_left() / 2, 1)
        query = ("config", "--get", key)
        try:
            # Reading a setting runs no filter, so there is none to switch off.
            output = common.git.git(root, *query, trusted=True, timeout=seconds, ok=(0, 1))
            script.cache[cache_key] = os.fsdecode(output).strip("\n")
        except common.git.GitError as error:
            script.cache[cache_key] = error
    answer: str | Exception = script.cache[cache_key]
    if isinstance(answer, Exception):
        command.lookup_error = answer
        script.gaps.append(f"git could not be asked for {key}")
        return ""
    return answer


def _submodules(call: GitCall) -> list[str]:
    """The folders of the submodules, or one unknown folder where we cannot look."""
    if call.command.place or not is_known(call.cwd):
        return [join_path(call.cwd, placeholder("SUBMODULE:"))]
    root = find_root(call.cwd) or call.cwd
    listing = root + "/.gitmodules"
    if not os.path.isfile(listing):
        return []
    folders = []
    with open(listing, "rb") as file:
        for line in file:
            key, _, value = os.fsdecode(line).partition("=")
            if key.strip() == "path":
                folders.append(join_path(root, value.strip().strip('"')))
    return folders
