"""The scripts of package.json, composer.json and deno.json."""

import json

import pytest

SCRIPTS = {
    "prereset": "probe pre",
    "reset": "probe reset",
    "postreset": "probe post",
    "test": "npm run clean:a && probe test",
    "clean:a": "probe a",
    "clean:b": "probe b",
    "clean:b:deep": "probe deep",
    "all": "run-s clean:*",
    "postinstall": "probe installed",
    "add": "probe add",
}


@pytest.fixture
def package(scripts):
    root = {"name": "root", "workspaces": ["apps/*"], "scripts": SCRIPTS}
    scripts.write({"package.json": json.dumps(root, indent=2), "src/a.js": ""})
    for name in ("api", "web"):
        fields = {"name": f"@shop/{name}", "scripts": {"go": f"probe {name}"}}
        scripts.write({f"apps/{name}/package.json": json.dumps(fields)})
    return scripts


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("npm run reset --dry-run -- --force", ["pre", "reset --force", "post"]),
        ("npm run reset --ignore-scripts", ["reset"]),
        ("cd src && npm test", ["a", "test"]),
        ("npm --prefix apps/api run go", ["api"]),
        ("npm run go -w apps/web", ["web"]),
        ("npm run go --workspaces", ["api", "web"]),
        ("npm install", ["installed"]),
        ("npm install left-pad; npm ci --ignore-scripts; npm run; npm run missing", []),
        ("npm run all", ["a", "b"]),
        ("pnpm reset --force", ["pre", "reset --force", "post"]),
        ("pnpm --filter web go; pnpm -r run go", ["web", "api", "web"]),
        ("yarn workspace @shop/api go; yarn clean:a", ["api", "a"]),
        ("yarn add x; bun test; pnpm probe binary", ["binary"]),
        ("bun run clean:a; bun clean:b", ["a", "b"]),
        ("npx turbo run go --filter=api", ["api"]),
    ],
)
def test_package_managers(package, line, expected):
    assert package.probes(line) == expected


def test_a_script_has_its_line(package):
    assert [one.location.line for one in package.probe_commands("npm run reset")] == [7, 8, 9]


@pytest.mark.parametrize("text", ["{", "[]", '{"scripts": []}', '{"scripts": {"a": 1}}'])
def test_a_broken_manifest_says_nothing(scripts, text):
    scripts.write({"package.json": text})
    assert scripts.probes("npm run a") == []


def test_composer(scripts):
    listed = {
        "reset": ["@putenv DB=shop", "App\\Hooks::run", "@stop", "probe $DB"],
        "stop": "probe stop",
        "post-install-cmd": "probe installed",
    }
    scripts.write({"composer.json": json.dumps({"scripts": listed})})
    assert scripts.probes("composer reset") == ["stop", "shop"]
    assert scripts.probes("composer run-script stop -- -f") == ["stop -f"]
    assert scripts.probes("composer install; composer install --no-scripts") == ["installed"]


def test_deno(scripts):
    text = """{
      // A comment
      "tasks": {"a": "probe http://a", "b": {"command": "probe b", "dependencies": ["a"]},},
    }"""
    scripts.write({"deno.jsonc": text})
    assert scripts.probes("deno task b -x") == ["http://a", "b -x"]
