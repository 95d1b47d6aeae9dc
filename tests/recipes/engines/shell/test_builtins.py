"""The directory that each command runs in."""

import pytest

from tests.recipes.engines.shell.reading import probes


@pytest.mark.parametrize(
    ("text", "where"),
    [
        ("cd src && probe", "/src"),
        ("cd missing; probe", ""),
        ("cd missing && probe", "/missing"),
        ("cd missing || exit; probe", "/missing"),
        ("set -e; cd missing; probe", "/missing"),
        ("mkdir new; cd new; probe", "/new"),
        ("rm -r src; cd src; probe", ""),
        ("(cd src); cd src | cat; probe", ""),
        ("pushd src; pushd deep; popd; probe", "/src"),
        ("env -C src probe", "/src"),
    ],
)
def test_it_follows_cd(text, where, folder):
    assert [found.cwd for found in probes(text, folder)] == [f"{folder}{where}"]
