"""The commands by which ORMs, migration tools and frameworks empty a database."""

from __future__ import annotations

from recipes.engines.guard.families.database_choice import is_aimed_at_tests
from recipes.engines.guard.families.name_hints import is_throwaway, name_parts, names_production
from recipes.engines.guard.families.rule_tables import report_first
from recipes.engines.guard.rules import Rule
from recipes.engines.shell.arguments import words
from recipes.engines.shell.call_patterns import PatternCall

TYPE_CHECKING = False
if TYPE_CHECKING:
    from recipes.engines.guard.judge import Judge
    from recipes.engines.shell.command import Command

RESET = Rule(
    "database.reset",
    harm="Drops or empties every table of the database that the project is configured for.",
    safer="Write a new migration, or point the command at a test database. Dump the data first.",
    stops=[
        "bundle exec rails db:drop db:create",
        "python manage.py flush --noinput",
        "php artisan migrate:fresh --seed",
        "alembic downgrade base",
        "mix ecto.reset",
        "dotnet ef database drop -f",
        "npm run db:reset",
        "php artisan migrate:fresh --env=testing",
        "NODE_ENV=test npx prisma migrate reset",
        "RAILS_ENV=production rails db:rollback",
    ],
    passes=[
        "RAILS_ENV=test bin/rails db:reset",
        "DB_DATABASE=shop_test php artisan migrate:fresh",
        "DATABASE_URL=postgres://localhost/shop_test npx prisma migrate reset",
        "alembic downgrade -1",
        "npx prisma migrate dev",
    ],
)
FORCED_SCHEMA = Rule(
    "database.forced-schema",
    harm="Changes the schema with the check for lost data turned off.",
    safer="Generate a migration and read it, or run the command without the flag.",
    stops=["yarn prisma db push --accept-data-loss", "bunx drizzle-kit push:pg --force"],
    passes=["npx prisma db push", "npx drizzle-kit generate"],
)
RULES = [RESET, FORCED_SCHEMA]

_TABLES = {
    RESET: """
        prisma migrate reset
        prisma db push --force-reset
        supabase db reset
        rails|rake ... db:drop|db:drop:*|db:reset|db:reset:*|db:purge|db:purge:*
        rails|rake ... db:schema:load|db:structure:load|db:migrate:reset|db:seed:replant
        rails|rake ... db:truncate_all|db:setup|db:fixtures:load|*mongoid:purge|*mongoid:drop
        rails|rake db:migrate VERSION=0
        manage.py|django-admin|django flush|reset_db|reset_schema
        manage.py|django-admin|django migrate * zero !--plan !--fake
        alembic downgrade base !--sql
        flask db downgrade base !--sql
        artisan|ace|sail|payload ... migrate:fresh|migrate:refresh|migrate:reset|db:wipe|db:truncate
        ace migration:fresh|migration:refresh|migration:reset
        console|symfony ... doctrine:database:drop|d:d:d|doctrine:schema:drop -f|--force
        console|symfony ... doctrine:fixtures:load|d:f:l !--append
        sequelize|sequelize-cli db:drop|db:migrate:undo:all|db:seed:undo:all
        typeorm|typeorm-ts-node-* schema:drop
        mikro-orm schema:drop|schema:fresh -r|--run
        mikro-orm migration:fresh
        knex migrate:rollback --all
        mix ... ecto.drop|ecto.reset|ash.reset
        mix ecto.rollback --all
        dotnet ef database drop
        dotnet ef database update 0
        dotnet-ef database drop
        dotnet-ef database update 0
        flyway ... clean
        liquibase dropAll|drop-all
        mvn|mvnw|gradle|gradlew ... flyway:clean|liquibase:dropAll|flywayClean|dropAll
        diesel|sqlx database|db reset|drop
        diesel migration revert|redo -a|--all
        cargo sqlx database|db reset|drop
        sea-orm-cli migrate fresh|refresh|reset
        goose reset
        goose postgres|mysql|sqlite3|mssql|clickhouse * reset
        goose ... down-to 0
        migrate drop
        mix do ... ecto.drop,|ecto.reset,
        dbmate drop
        atlas schema clean
        wp db reset|drop|clean
        wp site empty
        drush sql-drop|sql:drop|site-install|site:install|si
        rw|redwood|blitz prisma migrate reset
        db-migrate reset|db:drop
        airflow|hanami|wasp db reset|drop
        yii migrate/fresh
        yii migrate/down all
        phinx rollback -t=0|--target=0
        sqitch revert !--to* !--modified !--log-only
        hasura migrate apply --down=all
        kysely migrate:rollback --all
        spark migrate:refresh
        dbt run|build --full-refresh|-f --target=prod*|-t=prod*
    """,
    FORCED_SCHEMA: """
        prisma db push --accept-data-loss
        drizzle-kit push|push:* --force
        console|symfony ... doctrine:schema:update -f|--force --complete
        atlas schema apply --auto-approve
    """,
}
_STEPS_BACK = """
    rails|rake|artisan|ace|knex|mix|sequelize* ... *rollback|*migrate:down|*migrate:redo|*:undo
    alembic|flask ... downgrade !--sql
"""
_TASKS = """
    npm|pnpm|yarn|bun|composer|deno|mise|turbo|nx run|run-script|task
    pnpm|yarn|bun|make|just|task
"""
#: By custom such a script only starts the tool of its name.
_TOOL_SCRIPTS = "npm|pnpm|yarn|bun run typeorm|prisma|knex|sequelize|drizzle-kit|mikro-orm"
_DATABASE_WORDS = frozenset(words("db database migrate migration migrations schema prisma"))
_RESET_WORDS = frozenset(words("reset drop wipe nuke fresh destroy purge truncate flush recreate"))


def check(command: Command, judge: Judge) -> None:
    call = PatternCall(command)
    if not command.is_fully_read and (tool_words := call.find(_TOOL_SCRIPTS)):
        start = command.args.index(call.words[-len(tool_words) - 1])
        judge.check_as([argument for argument in command.args[start:] if argument != "--"], command)
        return
    if call.is_dry_run() or is_aimed_at_tests(call) or report_first(call, judge, _TABLES):
        return
    if call.find("migrate down") == [] or _runs_reset_task(call):  # no count means all
        judge.report(RESET, command)
    elif call.find(_STEPS_BACK) is not None and names_production(command):
        judge.report(RESET, command, "what the last migrations added, in production")


def _runs_reset_task(call: PatternCall) -> bool:
    """Whether it runs a task whose name says so, as `db:reset` and `drop-database` do.

    When the task can be read, its text beats its name. Inside a file, a name is only a guess.
    """
    if call.command.is_fully_read or call.command.location:
        return False
    return any(map(_is_reset_name, call.possible_first_operands(call.find(_TASKS) or [])))


def _is_reset_name(task: str) -> bool:
    parts = name_parts(task)
    resets = not _RESET_WORDS.isdisjoint(parts) or parts[-2:] == ["undo", "all"]
    return resets and not _DATABASE_WORDS.isdisjoint(parts) and not is_throwaway(task)
