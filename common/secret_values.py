"""Which of a file's or an environment's values are secret.

Masking `development`, a port or `postgres` would garble ordinary output, so a value needs evidence:
a name such as DB_PASSWORD, a place such as a URL's password, or a random look in a secret file.
"""

from __future__ import annotations

from common import credentials
from common.assignments import assignments
from common.secret_names import is_public_name, is_secret_name, mentions_secret, variable_words
from common.text import word_set
from common.value_search import alphanumeric_runs

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

_MIN_RANDOM_RUN = 16
_MIN_MIXED_RUN = 12  # with digits and both cases, a shorter run is sure enough
_HEX_DIGITS = frozenset("0123456789abcdefABCDEF")
#: A random value with a name that ends like this identifies something, and unlocks nothing.
_IDENTIFIER_WORDS = word_set("""
    id ids uuid guid sha sha1 sha256 hash commit digest revision version tag file path dir name host
    bucket address arn fingerprint sock email domain
""")
#: A value of only these words is a setting, an identifier or a development default.
_PLAIN_WORDS = word_set("""
    true false none null yes no on off enabled disabled required optional default development
    production staging local localhost dev test testing fake mock demo ci not a real todo unset
    postgres postgresql mysql mariadb redis mongo mongodb rabbitmq minioadmin root admin guest user
    db database app api jwt secret password pass key token access refresh auth session bearer basic
    header cookie authorization include oauth oauth2 x 123456
""")
#: A name that ends like this is that of an ordinary setting.
_SETTING_WORDS = _IDENTIFIER_WORDS | word_set("""
    url uri endpoint origin port env environment mode level provider driver model region user
    username db database locale timezone tz title timeout enabled
""")
_ACCOUNT_WORDS = ("user", "username", "name", "db", "database")


def secrets_among(
    pairs: Sequence[tuple[str, str]], *, by_look: bool, patterns: Sequence[str] = ()
) -> dict[str, str]:
    """Each secret text among these names and values, with its name.

    With `by_look`, a random value counts under any name. A name that fits one of `patterns` is
    secret whatever its value.
    """
    accounts = _account_names(pairs)
    found: dict[str, str] = {}
    for name, value in pairs:
        if _fits_any(name, patterns):
            texts = [value, *value.splitlines()]
        else:
            texts = _secret_texts(name, value.strip(), by_look=by_look or mentions_secret(name))
            texts = [text for text in texts if text not in accounts]
        for text in filter(None, map(str.strip, texts)):
            found.setdefault(text, name)
    return found


def is_ordinary_setting(name: str, value: str) -> bool:
    """Whether a value is surely no secret. Between this and `secrets_among` lies doubt."""
    if not value:
        return True
    if mentions_secret(name) or _secret_texts(name, value, by_look=True):
        return False
    words = variable_words(name)
    return bool(words) and (words[-1] in _SETTING_WORDS or value.isdigit() or _is_plain(value))


def is_random(text: str) -> bool:
    """Whether the text has a long run of mixed characters. A model's name has only short ones."""
    if len(text) < _MIN_MIXED_RUN:
        return False
    without_base64_signs = text.replace("+", "a").replace("/", "a")
    return any(map(_is_random_run, alphanumeric_runs(without_base64_signs)))


def _is_random_run(run: str) -> bool:
    has_both_cases = not run.islower() and not run.isupper() and not run.isalpha()
    minimum = _MIN_MIXED_RUN if has_both_cases else _MIN_RANDOM_RUN
    return len(run) >= minimum and credentials.looks_random(run)


def _fits_any(name: str, patterns: Sequence[str]) -> bool:
    if not patterns:
        return False
    from fnmatch import fnmatchcase  # it imports `re`

    return any(fnmatchcase(name, pattern) for pattern in patterns)


def _account_names(pairs: Iterable[tuple[str, str]]) -> set[str]:
    """The names of users, databases and services. A development password is often one of them."""
    names = set()
    for name, value in pairs:
        if is_secret_name(name):
            words = variable_words(name)
            names.update([*words, "".join(words)])  # as in GRAFANA_PASSWORD=grafana
        if "://" in value:
            names.add(_user_and_password(value)[0])
        elif name.lower().endswith(_ACCOUNT_WORDS):
            names.add(value)
    return {name for name in names if not is_random(name)}


def _secret_texts(name: str, value: str, *, by_look: bool) -> list[str]:
    """The whole value if it is a secret, or else the secrets in it."""
    if value.startswith('{"') or value.startswith("{\n"):
        return list(secrets_among(_inner_assignments(value), by_look=by_look))
    if "://" in value and "\n" not in value:
        return _secrets_in_url(value, by_look=by_look and not is_public_name(name))
    if "-----BEGIN" in value:
        return _private_key_lines(value)
    if is_secret_name(name):
        if _is_plain(value):
            return []
        return [value.removeprefix("Bearer "), *filter(is_random, _parts(value))]
    if ";" in value and "=" in value:  # Server=db;Password=...
        settings = [pair for pair in assignments(value.replace(";", "\n")) if pair[0]]
        return list(secrets_among(settings, by_look=by_look))
    if not by_look or is_public_name(name) or _is_identifier(name, value):
        return []
    return [part for part in _parts(value) if is_random(part) and not _is_plain(part)]


def _inner_assignments(value: str) -> list[tuple[str, str]]:
    """The pairs in a value that is JSON, without the value itself if it cannot be read."""
    return [(name, text) for name, text in assignments(value) if not text.startswith("{")]


def _parts(value: str) -> list[str]:
    return value.replace(",", " ").split()


def _private_key_lines(pem: str) -> list[str]:
    """Each line of a key's body, as a search or a partial read shows it without the header."""
    if "PRIVATE KEY" not in pem:
        return []
    return list(filter(is_random, pem.replace("\\n", "\n").split()))


def _is_plain(value: str) -> bool:
    """Whether a value is a placeholder, a reference, a path, or made of everyday words."""
    if credentials.is_placeholder(value) or _PLAIN_WORDS.issuperset(variable_words(value)):
        return True
    is_path = value.startswith(("/", "./", "../", "~/")) or value[1:3] in (":\\", ":/")
    if is_path:
        return "." in value or not is_random(value)  # base64 may start with a slash too
    return value.endswith((".json", ".pem", ".key")) and not is_random(value)


def _is_identifier(name: str, value: str) -> bool:
    """Whether a random value is an id, a digest or a host's name."""
    words = variable_words(name)
    if words and words[-1] in _IDENTIFIER_WORDS:
        return True
    _, dot, ending = value.partition(":")[0].rpartition(".")
    return bool(dot) and ending.isalpha() and ending.islower()


def _user_and_password(url: str) -> tuple[str, str]:
    """People leave `@`, `/` and `#` in a password unescaped, so the last `@` ends it."""
    before_host = url.partition("://")[2].rpartition("@")[0]
    user, _, password = before_host.partition(":")
    is_port_and_path = "/" in password and password.partition("/")[0].isdigit()
    if "/" in user or is_port_and_path:
        return "", ""
    return user, password


def _secrets_in_url(url: str, *, by_look: bool) -> list[str]:
    """The password, the secret parameters and the random parts. The address is no secret."""
    user, password = _user_and_password(url)
    found = []
    if password and not _is_plain(password):
        found.append(_percent_decoded(password))
        found.append(password)
    address, _, query = url.partition("://")[2].replace(";", "?").partition("?")
    parameters = assignments(query.replace("&", "\n").replace("?", "\n"))
    found += secrets_among([pair for pair in parameters if pair[0]], by_look=by_look)
    if by_look:
        path = address.rpartition("@")[2].split("/")[1:]
        found += [part for part in (user, *path) if is_random(part) and not _is_plain(part)]
    return found


def _percent_decoded(text: str) -> str:
    """What `urllib.parse.unquote` gives, without its import of `re`."""
    first, *pieces = text.split("%")
    data = first.encode(errors="replace")
    for piece in pieces:
        code = piece[:2]
        if len(code) == 2 and _HEX_DIGITS.issuperset(code):
            data += bytes.fromhex(code) + piece[2:].encode(errors="replace")
        else:
            data += b"%" + piece.encode(errors="replace")
    return data.decode(errors="replace")
