"""Which command lines run tests: the gate's parser and the notes' shlex must agree."""

import pytest

from recipes.engines.notes import last_test
from recipes.engines.test_gate import agent_runs
from recipes.engines.test_gate.runner_commands import may_run_tests


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("cd api && python3 -m pytest -x | tail", True),
        ("npx vitest run", True),
        ("pnpm run test:unit", True),
        ("./gradlew :app:test", True),
        ("bundle exec rspec", True),
        ("make check", True),
        ("CI=1 timeout 60 uv run --with pytest-xdist pytest -n 4 2>&1 | tail -20", True),
        ("docker compose exec -T api .venv/bin/pytest", True),
        ("bash -lc 'cd web && yarn test'", True),
        ("# Let's see.\nfor n in 1 2; do go test ./...; done", True),
        ("cat > test_a.py <<'X'\n# it's new\nX\npytest \\\n  -q", True),
        ("(cd api; cargo test)", True),
        ("uv add --dev pytest", False),
        ("uv run grep -r pytest-cov .", False),
        ("ls | grep pytest", False),
        ("cargo check", False),
        ("npm install test", False),
        ("pytest --version", False),
        ("git commit -m 'npm test'", False),
        ("cat > run.sh <<'X'\npytest\nX", False),
        ("pytest 'unclosed", False),
    ],
)
def test_which_commands_run_tests(command, expected):
    assert (may_run_tests(command) and agent_runs.runs_tests(command, "/")) is expected
    assert last_test.runs_tests(command) is expected
