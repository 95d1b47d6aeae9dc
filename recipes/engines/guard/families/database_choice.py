"""Whether a framework's command is aimed at a test database.

The word "test" proves that only in a variable, an option or a file that this very tool reads.
"""

from __future__ import annotations

import os

from recipes.engines.guard.families.databases import database_name
from recipes.engines.guard.families.name_hints import is_throwaway, names_production
from recipes.engines.guard.families.target_files import read_settings
from recipes.engines.shell.arguments import words
from recipes.engines.shell.call_patterns import fits

TYPE_CHECKING = False
if TYPE_CHECKING:
    from recipes.engines.shell.call_patterns import PatternCall
    from recipes.engines.shell.command import Command


class _Tool:
    """How one tool is told which database to use. Options are in the notation of `call_patterns`.

    address:      the options that give the database itself.
    variables:    the variables that do, by the tool's own convention.
    profile:      the options, and then the variables, that choose a set of settings.
    has_env_file: such a set is the file `.env.NAME`. Without it the tool silently uses `.env`.
    """

    def __init__(
        self,
        *,
        address: str = "",
        variables: str = "",
        profile: str = "",
        profile_variables: str = "",
        has_env_file: bool = False,
    ) -> None:
        self.address = address
        self.variables = variables.split()
        self.profile = profile
        self.profile_variables = profile_variables.split()
        self.has_env_file = has_env_file


_URL = "DATABASE_URL"
_TOOLS = {
    "rails|rake": _Tool(variables=_URL, profile_variables="RAILS_ENV RACK_ENV"),
    "hanami": _Tool(variables=_URL, profile="-e|--env", profile_variables="HANAMI_ENV"),
    "artisan|sail": _Tool(
        address="--database",
        variables="DB_URL DB_DATABASE",
        profile="--env",
        profile_variables="APP_ENV",
        has_env_file=True,
    ),
    "ace": _Tool(variables="DB_DATABASE", profile_variables="NODE_ENV", has_env_file=True),
    "console|symfony": _Tool(variables=_URL, profile="-e|--env", profile_variables="APP_ENV"),
    "phinx": _Tool(profile="-e|--environment", profile_variables="PHINX_ENVIRONMENT"),
    "manage.py|django-admin|django": _Tool(
        address="--database", profile="--settings", profile_variables="DJANGO_SETTINGS_MODULE"
    ),
    "alembic": _Tool(profile="-n|--name|-c|--config", profile_variables="ALEMBIC_CONFIG"),
    "mix": _Tool(profile_variables="MIX_ENV"),
    "prisma|rw|redwood|blitz|wasp": _Tool(variables=_URL),
    "drizzle-kit": _Tool(address="--url", variables=_URL, profile="--config"),
    "knex": _Tool(address="--connection", profile="--env", profile_variables="NODE_ENV"),
    "sequelize*": _Tool(address="--url", profile="--env", profile_variables="NODE_ENV"),
    "db-migrate": _Tool(variables=_URL, profile="-e|--env", profile_variables="NODE_ENV"),
    "typeorm*|mikro-orm": _Tool(profile="-d|--dataSource|--config"),
    "dotnet|dotnet-ef": _Tool(address="--connection"),
    "diesel|sqlx|cargo|sea-orm-cli": _Tool(address="-D|-u|--database-url", variables=_URL),
    "dbmate|atlas": _Tool(address="-u|--url", variables=_URL),
    "flyway": _Tool(address="-url", variables="FLYWAY_URL", profile="-environment"),
    "liquibase": _Tool(address="--url", variables="LIQUIBASE_COMMAND_URL"),
    "migrate": _Tool(address="-database"),
    "goose": _Tool(variables="GOOSE_DBSTRING"),
    "supabase": _Tool(address="--db-url"),
}
#: Any other tool reads these only if the project says so, by setting them in its `.env`.
_DATABASE_VARIABLES = words("""
    DATABASE_URL DATABASE_URI SQLALCHEMY_DATABASE_URI DB_URL DB_DATABASE DB_NAME DATABASE_NAME
    POSTGRES_DB PGDATABASE
""")
_LARAVEL_CONFIG_CACHE = "bootstrap/cache/config.php"


def is_aimed_at_tests(call: PatternCall) -> bool:
    command = call.command
    if names_production(command):
        return False
    tool = next((tool for names, tool in _TOOLS.items() if fits(names, command.name)), _Tool())
    if addresses := call.values(tool.address):
        return _is_test_database(addresses[-1])
    if tool.has_env_file and os.path.exists(command.path(_LARAVEL_CONFIG_CACHE) or ""):
        return False  # with it, Laravel reads neither variables nor env files
    variables = _variables_given(call)
    project = read_settings(".env", command)
    names = tool.variables + [name for name in _DATABASE_VARIABLES if name in project]
    if databases := [variables[name] for name in names if name in variables]:
        return all(map(_is_test_database, databases))
    return _has_test_profile(tool, call, variables)


def _is_test_database(address: str) -> bool:
    return address.endswith(":memory:") or is_throwaway(database_name(address))


def _variables_given(call: PatternCall) -> dict[str, str]:
    """The variables that the command line sets for the tool, itself or through an env file."""
    command = call.command
    variables: dict[str, str] = {}
    for wrapper in command.wrappers():  # as in `dotenv -e .env.test -- prisma ...`
        for file in reversed(_env_files(wrapper)):  # the first one wins
            variables.update(read_settings(file, wrapper))
    variables.update(command.env)
    if command.name in ("rails", "rake", "make"):  # they take variables as operands too
        for word in call.words:
            name, _, value = word.partition("=")
            variables[name] = value
    return variables


def _env_files(wrapper: Command) -> list[str]:
    values = [argument.rpartition("=")[2] for argument in wrapper.args]
    return [value for value in values if os.path.basename(value).startswith(".env")]


def _has_test_profile(tool: _Tool, call: PatternCall, variables: dict[str, str]) -> bool:
    profiles = call.values(tool.profile)[-1:]
    profiles += [variables[name] for name in tool.profile_variables if name in variables]
    if not profiles or not is_throwaway(os.path.basename(profiles[0])):
        return False
    return not tool.has_env_file or _names_another_database(".env." + profiles[0], call.command)


def _names_another_database(file: str, command: Command) -> bool:
    """Whether an env file gives a database, and not the one that `.env` gives."""
    own = read_settings(file, command)
    main = read_settings(".env", command)
    return any(own[name] != main.get(name) for name in _DATABASE_VARIABLES if name in own)
