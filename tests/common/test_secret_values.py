import json

import pytest

from common.secret_values import secrets_among
from tests.support import made_up

RANDOM = made_up.noise(32)
HASH = made_up.noise(40, "0123456789abcdef")


@pytest.mark.parametrize(
    ("name", "value", "secret"),
    [
        ("APP_KEY", "correcthorse", "correcthorse"),
        ("DB_PASSWORD", "$k9Tq2!xLm4", "$k9Tq2!xLm4"),
        ("dbPassword", "SuperSecret123!", "SuperSecret123!"),
        ("PGPASSWORD", "abcdefgh-12345678", "abcdefgh-12345678"),
        ("SECRET_KEY_BASE", HASH, HASH),
        ("COSMOS_PRIMARY_KEY", RANDOM, RANDOM),
        ("STRIPE", RANDOM, RANDOM),
        ("Authorization", "Bearer blue-heron", "blue-heron"),
        ("DATABASE_URL", "postgres://shop:hunter%21two@db/shop", "hunter!two"),
        ("DATABASE_URL", "postgres://shop:p@ss/w#rd@db/shop", "p@ss/w#rd"),
        ("JDBC", "jdbc:mysql://db/shop?user=me&password=blue-heron", "blue-heron"),
        ("CONNECTION", "Server=db;Password=blue-heron;", "blue-heron"),
        ("SENTRY_DSN", f"https://{HASH}@errors.test/1", HASH),
        ("HOOK", f"https://chat.test/hooks/{RANDOM}", RANDOM),
        ("ACCOUNT", json.dumps({"type": "service_account", "client_secret": RANDOM}), RANDOM),
        ("TLS", made_up.private_key(lines=1), made_up.private_key().split("\n")[1]),
    ],
)
def test_secret_values(name, value, secret):
    assert next(iter(secrets_among([(name, value)], by_look=True))) == secret


def test_ordinary_settings_are_no_secrets():
    settings = {
        "PORT": "300080",
        "MAX_TOKENS": "100000",
        "MODEL": "large-4-5-20250929",
        "DB_HOST": "db1a2b3c4d5e6f7a8b9c.internal",
        "API_URL": "https://a1b2c3d4e5f6a7b8c9.api.test/v1",
        "DEV_URL": "http://localhost:3000/@vite/client",
        "GIT_SHA": HASH,
        "TENANT": "3e8aac11-7008-4d28-968d-bc8525fede3c",
        "DB_PASSWORD": "postgres",
        "POSTGRES_USER": "storefront",
        "POSTGRES_PASSWORD": "storefront",
        "BROKER_URL": "amqp://warehouse:warehouse@localhost",
        "DATABASE_URL": "postgres://app:${DB_PASSWORD}@db/shop",
        "GRAFANA_ADMIN_PASSWORD": "grafana",
        "SORT_KEY": "created_at",
        "GIT_CONFIG_KEY_0": "safe.directory",
        "TOKEN_KEY": "access_token",
        "PASSWORD_HASHER": "bcrypt",
        "API_KEY": "your-key-here",
        "TLS_KEY": "./certs/dev.key",
        "GOOGLE_APPLICATION_CREDENTIALS": "account.json",
        "USE_AUTH": "enabled",
        "NEXT_PUBLIC_MAPS_KEY": RANDOM,
    }
    pairs = list(settings.items())
    assert secrets_among(pairs, by_look=True) == {}
    assert secrets_among(pairs, by_look=True, patterns=["MOD*"]) == {settings["MODEL"]: "MODEL"}
