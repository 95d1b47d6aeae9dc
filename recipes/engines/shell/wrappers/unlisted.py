"""Finds a well-known program behind a wrapper that no table lists, as in `rtk git reset --hard`.

It is a guess. Where it is wrong, the program is mostly a subcommand that does much the same, as
in `svn rm FILE`.
"""

from __future__ import annotations

from recipes.engines.shell.arguments import words
from recipes.engines.shell.command import Command, program_name
from recipes.engines.shell.wrappers.wrapped import Wrapped

#: No tool has a subcommand of such a name that means something else.
_DISTINCT_PROGRAMS = frozenset(words("""
    git gh glab docker docker-compose podman kubectl oc helm terraform tofu terragrunt pulumi cdk
    aws gcloud gsutil az doctl flyctl heroku vercel wrangler firebase supabase rclone
    psql pg_restore dropdb mysql mysqladmin sqlite3 mongosh redis-cli
    prisma rails rake artisan alembic npm npx pnpm yarn bun bunx uv poetry cargo mvn gradle make
    python python3 node ruby perl php sh bash zsh sudo xargs curl wget rsync
    pkill killall systemctl crontab chmod chown dd shred rimraf printenv
"""))
#: These are also common subcommands, so they count only directly after the wrapper.
_COMMON_PROGRAMS = frozenset(words("rm mv cp cat head tail sed awk grep rg find ls tee echo"))
_ALSO_RESOURCES = words("mysql docker aws gcloud git python php ruby")
#: Their operands are text, files, or the names of programs, packages and services.
_NOT_WRAPPERS = frozenset(words("""
    : true false exit return sleep yes seq basename dirname realpath readlink
    printf print say logger man info help tldr cheat whatis apropos which whereis type hash
    alias unalias complete compgen test [ [[ read export unset set local declare cd pushd mkdir
    touch stat file wc du tree diff sort tr cut jq yq less more bat egrep fgrep ag ack ln pgrep
    pidof kill ps lsof journalctl service rc-service supervisorctl launchctl pm2 id groups usermod
    gpasswd useradd adduser su brew port apt apt-get apt-cache apt-mark dpkg dnf yum zypper apk
    rpm pacman snap pip pip3 gem nvm choco scoop winget go deno tsx ts-node just task code vim
    nvim vi nano open claude codex gemini mc mcli s3cmd s5cmd b2 bq azcopy hdfs hadoop vc netlify
    turso ollama pass gopass lxc incus limactl crictl buildah finch docker-machine orb etcdctl
"""))
_RUN_WORDS = ("run", "exec", "x", "proxy", "with")
#: After one of these, a program's name is a package, a topic or a template.
_NAMING_WORDS = words("""
    install i uninstall reinstall add remove rm use upgrade update enable disable start stop
    restart status info show search find which why help docs init new create generate g list
    config plugin completion completions setup check explain ask delete destroy drop purge
""")
_MAX_OWN_WORDS = 8


def guessed_command(command: Command) -> list[Wrapped]:
    """The command that an unlisted program seems to stand in front of."""
    name = command.name
    if name in _NOT_WRAPPERS or name in _DISTINCT_PROGRAMS or name in _COMMON_PROGRAMS:
        return []
    start = _start_of_command(command.args)
    if start is None:
        return []
    wrapped = Wrapped(command.args[start:])
    wrapped.restates_wrapper = True
    return [wrapped]


def _start_of_command(args: list[str]) -> int | None:
    own_operands = 0
    for position, word in enumerate(args[:_MAX_OWN_WORDS]):
        previous = args[position - 1] if position else ""
        if _starts_command(args[position:], previous, own_operands):
            return position
        if word in _NAMING_WORDS:
            return None
        is_option_or_value = word.startswith("-") or previous.startswith("-")
        if not (is_option_or_value or word in _RUN_WORDS or word.isdigit() or "=" in word):
            own_operands += 1
    return None


def _starts_command(argv: list[str], previous: str, own_operands: int) -> bool:
    """Whether these last words are a command, given the wrapper's words before them."""
    name = program_name(argv[0])
    is_known = name in _DISTINCT_PROGRAMS or name in _COMMON_PROGRAMS
    if previous == "--":
        return is_known
    if len(argv) == 1:  # a name alone is mostly just a name
        return name == "printenv" and not previous
    if _is_kind_of_resource(name, argv[1]):
        return False
    if name in _DISTINCT_PROGRAMS:
        return own_operands <= 1
    return is_known and own_operands == 0 and not _names_bucket(argv)


def _is_kind_of_resource(name: str, following: str) -> bool:
    """Whether the name is what a tool manages, as in `tool node drain` or `tool mysql delete`."""
    if name == "node":
        return following.isalpha()
    return name in _ALSO_RESOURCES and following in ("delete", "destroy", "drop", "purge", "remove")


def _names_bucket(argv: list[str]) -> bool:
    """Whether it is a storage client's own subcommand, as in `tool rm store://bucket`."""
    return argv[0] in ("rm", "mv", "cp", "ls") and any("://" in word for word in argv)
