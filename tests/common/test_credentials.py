import json
import random
import string
import uuid

import pytest

from common import credentials
from common.credentials import find, mask
from tests.support.made_up import github_token, noise, private_key

HEX = "0123456789abcdef"
TOKENS = [
    ("Anthropic key", "sk-" + "ant-api03-" + noise(90)),
    ("API key", "sk-" + "proj-" + noise(60)),
    ("API key", "sk-" + noise(48)),
    ("GitHub token", github_token()),
    ("GitHub token", "github_" + "pat_" + noise(22) + "_" + noise(59)),
    ("GitLab token", "gl" + "pat-" + noise(20)),
    ("AWS key", "AK" + "IA" + noise(16, string.ascii_uppercase)),
    ("Google key", "AI" + "za" + noise(35)),
    ("Google token", "ya" + "29." + noise(80)),
    ("Slack token", "xo" + "xb-" + noise(12, string.digits) + "-" + noise(24)),
    ("Stripe key", "sk_" + "live_" + noise(24)),
    ("npm token", "np" + "m_" + noise(36)),
    ("PyPI token", "py" + "pi-Ag" + noise(120)),
    ("Hugging Face token", "h" + "f_" + noise(34)),
    ("SendGrid key", "S" + "G." + noise(22) + "." + noise(43)),
    ("DigitalOcean token", "do" + "p_v1_" + noise(64, HEX)),
    ("Docker token", "dckr" + "_pat_" + noise(27)),
    ("Shopify token", "shp" + "at_" + noise(32, HEX)),
    ("Supabase key", "sb" + "p_" + noise(40, HEX)),
    ("Vault token", "hv" + "s." + noise(90)),
    ("JSON web token", ".".join(["ey" + "J" + noise(20), "ey" + "J" + noise(60), noise(43)])),
    ("private key", private_key()),
]


@pytest.mark.parametrize(("kind", "token"), TOKENS, ids=[kind for kind, _ in TOKENS])
def test_a_token_is_masked_whole_wherever_it_stands(kind, token):
    for around in ("{}", "use {} now", '"{}"', "a\\n{}", "\x1b[1m{}\x1b[0m", "x%3D{}&y", "İé {}"):
        assert mask(around.format(token)) == around.format(f"[masked {kind}]")


@pytest.mark.parametrize(
    "around",
    [
        "postgres://app:{}@db.internal/shop",
        "redis://:{}@localhost",
        "curl -H 'Authorization: Bearer {}' x",
        '{{"Authorization": "Basic {}"}}',
        "curl -s -u me:{} x",
        "mysql -u root -p{} shop",
        "sshpass -p '{}' ssh x",
        "docker login -u me -p {} registry.test",
        "git clone https://{}@git.test/a/b",
        "export DB_PASSWORD={}",
        "aws_secret_access_key = {}",
        '{{"apiKey": "{}", "a": 1}}',
        '{{\\"client_secret\\":\\"{}\\"}}',
        "deploy --token {} --force",
        "https://x.test/?access_token={}&page=2",
        "X-Api-Key: {}",
        "SECRET_KEY_BASE='{}'",
        "MYSQL_PWD={} mysql shop",
        "STRIPE_KEY={} npm start",
        "redis-cli -h cache -a {} ping",
        "mongosh -u me -p {}",
        "curl -H 'Cookie: session={}' localhost",
        "psql -c \"ALTER USER me WITH PASSWORD '{}'\"",
        "https://hooks.slack.com/services/{}",
    ],
)
def test_a_value_is_known_by_what_stands_before_it(around):
    for value in (noise(32), noise(40, HEX), noise(150)):
        text = around.format(value)
        assert [text[found.start : found.end] for found in find(text)] == [value]


def test_a_plain_password_counts_in_a_shell_line():
    assert mask("PGPASSWORD=" + "horsestaple psql") == "PGPASSWORD=[masked password] psql"
    assert mask("DB_PASS='" + "horse staple' x") == "DB_PASS='[masked password]' x"


@pytest.mark.parametrize("first", "$%[{<")
def test_a_generated_password_may_open_like_a_template(first):
    assert mask(f"DB_PASSWORD='{first}k9Tq2" + "xLm4'") == "DB_PASSWORD='[masked password]'"


def test_a_very_long_value_is_masked_to_its_end():
    assert mask(f'token="{noise(900)}" x') == 'token="[masked secret]" x'


@pytest.mark.parametrize(
    "text",
    [
        "commit " + noise(40, HEX),
        "sha256:" + noise(64, HEX),
        "integrity sha512-" + noise(86) + "==",
        f"id: {uuid.UUID(int=random.Random(1).getrandbits(128))}",
        "cache_key=" + noise(32, HEX),
        "CACHE_KEY=" + noise(32, HEX),
        "sk_" + "test_4eC39HqLyjWD" + "arjtT1zdp7dc",
        "ey" + "JhbGciOiJIUzI1NiJ9.ey" + "JzdWIiOiIxMjM0NTY3ODkwIn0." + noise(43),
        "next_page_token=" + noise(32),
        "gh" + "p_" + "x" * 36,
        "AK" + "IA" + "IOSFODNN7" + "EXAMPLE",
        "sk-" + "ant-your-api-key-goes-here",
        "API_KEY=<your key>",
        "API_KEY=${OPENAI_API_KEY}",
        "DB_PASSWORD=$POSTGRES_PASSWORD",
        "DB_PASSWORD=$K8S2_PASSWORD",
        'mysql -u root -p"$db_password" --port=3306 && mysql -p shop_development',
        "docker run mysql -p 3306:3306",
        "https://averylongorganisationname@git.test/a",
        "DB_PASSWORD=changeme",
        "token: ${{ secrets.GITHUB_TOKEN }}",
        "postgres://postgres:postgres@localhost:5432/shop",
        "http://localhost:3000/@vite/client",
        "ssh://git@github.com:22/a/b",
        "password = getpass.getpass()",
        "password=args.password2",
        "password = new_password1",
        'label = {"password": "Enter your password"}',
        "token = base64url2bytes(header)",
        "const apiKey = process.env.S3_API_KEY;",
        "private_key: /etc/ssl/private/site.pem",
        "max_token=4096000",
        "the bearer authentication scheme",
        "pip install scikit-learn task-queue-with-a-very-long-descriptive-name",
        "if line == '-----BEGIN RSA PRIVATE " + "KEY-----':",
    ],
)
def test_look_alikes_are_left_alone(text):
    assert mask(text) == text


def test_a_key_is_masked_when_cut_off_or_inside_json():
    assert mask(private_key(footer=False) + "\n$ ls") == "[masked private key]\n$ ls"
    assert json.loads(mask(json.dumps({"k": private_key()}))) == {"k": "[masked private key]"}


def test_given_values_are_masked_even_where_they_overlap():
    values = {"left-right": "FIRST", "right-end": "SECOND", "": "EMPTY"}
    assert mask("a left-right-end b", values) == "a [masked FIRST] b"


def test_without_context_only_values_and_shapes_count():
    code = f'password = "{noise(20)}"'
    assert mask(f"{code} {github_token()}", {}, by_context=False) == f"{code} [masked GitHub token]"


def test_a_key_can_keep_its_number_of_lines():
    text = f"a\n{private_key(lines=2)}\nb"
    masked = credentials.replace(text, find(text, {}), keep_lines=True)
    assert masked.split("\n") == ["a", *["[masked private key]"] * 4, "b"]


def test_masking_twice_changes_nothing_more_and_leaves_no_token():
    pieces = [token for _, token in TOKENS] + ["token=", "PASSWORD=", "://a:", "@", '"', "é"]
    chance = random.Random(5)
    for _ in range(200):
        masked = mask(" ".join(chance.choices(pieces, k=6)))
        assert mask(masked) == masked
        assert not any(token in masked for _, token in TOKENS)


@pytest.mark.once
def test_text_made_of_near_misses_is_no_trap():
    """A pattern that took quadratic time would need many minutes for each of these."""
    hints = [hint for _, listed, _ in credentials._TOKENS for hint in listed.split()]
    units = ["-eyJaaaaaaaa", "://a:", "curl ", "token=", "bearer ", "SG.", "sk-", "AKIA", "1a"]
    units += [
        "mysql ",
        "docker login ",
        "redis-cli ",
        "cookie: a",
        "create password '",
        "https://a1",
        'pass="',
        "-----BEGIN PRIVATE " + "KEY-----",
    ]
    for unit in units:
        text = unit * (100_000 // len(unit)) + " @ " + " ".join(hints)
        assert mask(text + " " + github_token()).endswith("[masked GitHub token]")
