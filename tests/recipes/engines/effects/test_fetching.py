"""The files that a platform's client writes."""

import pytest

from recipes.engines.effects.fetching import fetched_files
from recipes.engines.shell.walk import read_script


@pytest.mark.parametrize(
    "text, files",
    [
        ("vercel env pull", [".env.local"]),
        ("vercel env pull --environment production .env --yes", [".env"]),
        ("vercel env ls", []),
        ("doppler secrets download --format env .env", [".env"]),
        ("doppler secrets download --no-file", []),
        ("op inject -i .env.tpl -o .env", [".env"]),
        ("aws s3 cp s3://shop/env .env", [".env"]),
        ("aws s3 cp .env s3://shop/env", []),
        ("aws s3 cp s3://shop/env .env --dryrun", []),
        ("docker cp web:/app/.env .", ["./.env"]),
    ],
)
def test_fetched_files(text, files):
    command = read_script(text, "/", {}).commands[0]
    assert [effect.name for effect in fetched_files(command)] == files
