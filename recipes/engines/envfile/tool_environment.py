"""The environment for the formatters, linters and tests that Hookbook runs."""

from __future__ import annotations

from common.option import Option

TYPE_CHECKING = False
if TYPE_CHECKING:
    from common.config import Config

LOAD_ENV = Option(
    False,
    "Give the tools the app's env files too, as env-file would load them. "
    "They may point at a real database.",
    packages=("python-dotenv>=1.0",),
)


class NoEnvironment(Exception):
    """The environment that config asks for cannot be had. The text says what to do."""


def for_tools(
    config: Config, folder: str, load_env: bool = False, borrow: bool = False
) -> dict[str, str]:
    """The environment for a tool that runs in a trusted folder of the project.

    The project's tools come first on PATH; with `borrow`, a worktree also gets those of its main
    checkout. The app's variables are in it only with `load_env`, the value of a LOAD_ENV option.
    """
    from recipes.engines.toolchain import locate

    project = config.project
    app = _app_variables(config, folder) if load_env else {}
    return locate.environment(folder, project.root, project.main if borrow else "", app)


def _app_variables(config: Config, folder: str) -> dict[str, str]:
    try:
        from recipes.engines.envfile.variables import app_variables
    except ModuleNotFoundError:
        from common import installation

        fix = installation.command("setup", in_session=True)
        raise NoEnvironment(f"load_env needs python-dotenv. Install it with: {fix}") from None
    return app_variables(config, folder)
