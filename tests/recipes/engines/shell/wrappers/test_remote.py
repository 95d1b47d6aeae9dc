"""Commands that run on another machine or in a container."""

import pytest

from tests.recipes.engines.shell.reading import probes


@pytest.mark.parametrize(
    ("text", "place", "local"),
    [
        ("ssh -p 22 web 'cd /srv && probe x'", "web", None),
        ("kubectl -n a exec pod -c c -- probe x", "pod", None),
        ("docker compose -f c.yml exec -T db sh -c 'probe x'", "db", None),
        ("ansible web -m shell -a 'probe x'", "web", None),
        ("docker run -v ./src:/w -w /w alpine probe x", "alpine", "src/x"),
        ("docker run --mount type=bind,src=$PWD,dst=/w alpine probe /w/x", "alpine", "x"),
        ("docker run -v ./src:/w:ro alpine probe /w/x", "alpine", None),
    ],
)
def test_local_paths_count_elsewhere_only_through_a_bind_mount(text, place, local, folder):
    (found,) = probes(text, folder)
    assert found.place.name == place
    assert found.path(found.args[0]) == (local and f"{folder}/{local}")
