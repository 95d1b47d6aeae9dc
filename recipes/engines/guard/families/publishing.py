"""Publishing to a package registry, and taking a package back."""

from __future__ import annotations

from recipes.engines.guard.families.name_hints import is_loopback
from recipes.engines.guard.families.rule_tables import report_first
from recipes.engines.guard.rules import Rule
from recipes.engines.shell.call_patterns import PatternCall, fits

TYPE_CHECKING = False
if TYPE_CHECKING:
    from recipes.engines.guard.judge import Judge
    from recipes.engines.shell.command import Command

PUBLISH = Rule(
    "packages.publish",
    harm="Publishes a version to a registry. It can be neither changed nor really taken back.",
    safer="Use the dry run, such as `npm publish --dry-run`, and let a person or CI release.",
    stops=[
        "pnpm -r publish",
        "python -m twine upload dist/*",
        "uv publish",
        "gem push shop-1.0.0.gem",
        "dotnet nuget push Shop.1.0.0.nupkg",
        "./mvnw clean deploy",
    ],
    passes=[
        "npm publish --dry-run",
        "npm publish --registry http://localhost:4873",
        "twine upload -r testpypi dist/*",
        "./gradlew publishToMavenLocal",
        "dotnet publish -c Release",
        "npm install publish",
    ],
)
WITHDRAW = Rule(
    "packages.withdraw",
    harm="Withdraws a published package or one of its owners, which breaks those who depend on it.",
    safer="Publish a fixed version instead.",
    stops=["npm deprecate shop 'old'", "cargo yank --version 1.0.0", "gem yank shop -v 1.0.0"],
    passes=["cargo yank --undo --version 1.0.0", "npm owner ls shop", "npm uninstall shop"],
)
RULES = [PUBLISH, WITHDRAW]

_TABLES = {
    PUBLISH: """
        npm|pnpm|yarn|bun|lerna|changeset|jsr|deno|vsce|ovsx publish
        yarn npm publish
        yarn workspace * publish
        yarn workspace * npm publish
        yarn workspaces ... publish
        nx release publish
        nx release -y|--yes !--skip-publish !-d
        np !--preview !--no-publish !--version
        release-it --ci !-d !--no-npm* !--release-version !--changelog
        npm access public
        npm access set status=public
        cargo workspaces|ws publish
        uv|poetry|pdm|hatch|flit|rye|maturin|cargo publish
        cargo +* publish
        cargo release -x|--execute
        twine|maturin|anaconda|cabal|stack|luarocks upload !--candidate
        gem|choco|nuget push
        rake release
        setup.py ... upload
        dotnet nuget push
        mvn|mvnw ... deploy|release:perform
        gradle|gradlew ... publish|*:publish|publishPlugins !--group !--task
        gradle|gradlew ... publish*ToMavenCentral*|publish*ToSonatype*
        sbt ... publish|publishSigned|+publish
        mix hex.publish
        dart|flutter pub publish !-n
        pod trunk push
        goreleaser release !--snapshot !--skip=*publish* !--skip-publish
        semantic-release --no-ci|--ci !-d
    """,
    WITHDRAW: """
        npm|pnpm unpublish|deprecate
        npm|pnpm|yarn owner|dist-tag rm|remove
        npm team destroy
        cargo|gem yank !--undo
        cargo|gem owner -r|--remove
        dotnet nuget delete
        nuget delete
        mix hex.retire
        pod trunk delete|deprecate
    """,
}
#: programs -> the options that choose their registry
_REGISTRY_OPTIONS = {
    "npm|pnpm|yarn|bun|lerna|cargo": "--registry|--index",
    "twine|maturin|poetry|pdm|flit|rye|setup.py": "-r|--repository|--repository-url",
    "hatch": "-r|--repo",
    "uv": "--index|--publish-url",
    "gem": "--host",
    "dotnet|nuget|choco": "-s|--source|-Source",
}


def check(command: Command, judge: Judge) -> None:
    call = PatternCall(command)
    if not _is_test_registry(_chosen_registry(call)):
        report_first(call, judge, _TABLES)


def _chosen_registry(call: PatternCall) -> str:
    for programs, options in _REGISTRY_OPTIONS.items():
        if fits(programs, call.command.name) and (registries := call.values(options)):
            return registries[-1]
    return ""


def _is_test_registry(registry: str) -> bool:
    is_test_index = registry in ("test", "testpypi", "test-pypi") or "//test.pypi.org" in registry
    return is_test_index or is_loopback(registry) or registry.startswith((".", "/"))
