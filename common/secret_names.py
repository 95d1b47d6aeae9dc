"""Which files and variables hold secrets, by their names alone. Either path separator will do."""

from __future__ import annotations

from common.text import word_set


def _words(text: str) -> tuple[str, ...]:
    return tuple(text.split())


# Files.

_TEMPLATE_WORDS = word_set("example examples sample template tmpl tpl dist default defaults schema")
_CODE_ENDINGS = _words(".py .js .mjs .cjs .ts .tsx .jsx .go .rs .rb .md")
_SECRET_NAMES = _words("""
    .netrc _netrc .pgpass .my.cnf .pypirc .git-credentials .htpasswd .vault-token .s3cfg .boto
    credentials.json .credentials.json application_default_credentials.json credentials.tfrc.json
    secrets.json secrets.yml secrets.yaml secrets.toml kubeconfig
""")
_SECRET_ENDINGS = _words(
    ".pem .key .p8 .p12 .pfx .ppk .jks .keystore .kdbx .tfstate .tfstate.backup"
)
_KEY_FILE_WORDS = _words("client_secret service-account service_account serviceaccount -adminsdk")
_PUBLIC_WORDS = word_set(
    "pub public pubkey cert certs cacert certificate chain fullchain ca crt csr dhparam"
)
_SECRET_PLACES = _words("""
    /.aws/credentials /.kube/config /.docker/config.json /gh/hosts.yml /.cargo/credentials
    /.cargo/credentials.toml /.gem/credentials /gcloud/credentials.db /gcloud/access_tokens.db
    /.azure/accesstokens.json /.azure/msal_token_cache.json
""")
_SSH_KEYS = ("id_rsa", "id_dsa", "id_ecdsa", "id_ed25519")
_SSH_PUBLIC = ("config", "known_hosts", "authorized_keys", "allowed_signers")
#: Settings that some people put a secret in, and others do not.
_SETTINGS_ENDINGS = _words("""
    .npmrc .yarnrc.yml .tfvars .tfvars.json mcp.json .local.json local.settings.json hookbook.json
    claude_desktop_config.json .bashrc .bash_profile .profile .zshrc .zshenv .zprofile
""")


def is_env_file(path: str) -> bool:
    """`.env`, `.env.local`, `.envrc`, `prod.env`; not `.env.example` and its like."""
    name = _parts(path)[-1]
    return _has_env_name(name) and not _is_template(name)


def is_env_template(path: str) -> bool:
    """`.env.example` and its like."""
    name = _parts(path)[-1]
    return _has_env_name(name) and _is_template(name)


def is_secret(path: str) -> bool:
    """An env file, a private key or stored credentials."""
    parts = _parts(path)
    name = parts[-1]
    if is_env_file(name) or name in _SECRET_NAMES:
        return True
    if "/".join(["", *parts[-2:]]) in _SECRET_PLACES:
        return True
    if name.endswith((".pub", *_CODE_ENDINGS)) or _is_template(name):
        return False
    is_in_ssh_folder = parts[-2:-1] == [".ssh"] and not name.startswith(_SSH_PUBLIC)
    return is_in_ssh_folder or _is_key_file(name)


def may_hold_secret(path: str) -> bool:
    """A settings file that often has a token in it, such as `.npmrc` or `.mcp.json`."""
    name = _parts(path)[-1]
    return name.endswith(_SETTINGS_ENDINGS) and not _is_template(name)


def _has_env_name(name: str) -> bool:
    if name in (".envrc", ".dev.vars") or name.endswith(".env"):
        return True
    is_variant = name.startswith((".env.", ".env-", ".env_", ".envrc."))
    return is_variant and not name.endswith(_CODE_ENDINGS)


def _is_key_file(name: str) -> bool:
    if name.startswith(_SSH_KEYS):
        return True
    if name.endswith(".json"):
        return any(word in name for word in _KEY_FILE_WORDS)
    words = _name_words(name)
    if name.endswith(".pem") and "key" not in words:
        return _PUBLIC_WORDS.isdisjoint(words)
    return name.endswith(_SECRET_ENDINGS) and not {"pub", "public"}.intersection(words)


def _is_template(name: str) -> bool:
    return not _TEMPLATE_WORDS.isdisjoint(_name_words(name))


def _parts(path: str) -> list[str]:
    return path.replace("\\", "/").lower().rstrip("/").split("/")


def _name_words(name: str) -> list[str]:
    return name.replace("-", ".").replace("_", ".").split(".")


# Variables, and the keys of settings.

#: These count at the end of a word too, as in PGPASSWORD.
_SECRET_WORD_ENDINGS = _words("""
    secret secrets password passwords passwd passphrase credential credentials token apikey
    accesskey secretkey privatekey authorization
""")
_SECRET_WORDS = _words("key keys pass pwd pw pat pin salt pepper auth")
#: What may follow the word that makes a name secret, as in SECRET_KEY_BASE and API_KEY_PROD.
_QUALIFIERS = _words("""
    base value json pem b64 base64 prod production live staging dev development test local old new
""")
#: A key of one of these kinds looks something up, and unlocks nothing.
_LOOKUP_KEYS = _words("""
    sort partition primary foreign cache routing project config idempotency object storage s3 site
    issue gpg
""")
_PUBLIC_VARIABLE_WORDS = frozenset(["public", "publishable", "anon"])


def variable_words(name: str) -> list[str]:
    """The words of `DB_PASSWORD`, `db-password` or `dbPassword`, in lower case."""
    if not name.isupper() and not name.islower():
        pairs = zip(" " + name, name)
        name = "".join(
            f"_{now}" if last.islower() and now.isupper() else now for last, now in pairs
        )
    return [word for word in _name_words(name.lower()) if word]


def is_public_name(name: str) -> bool:
    """Whether the name says that its value is for anyone to see, as NEXT_PUBLIC_MAPS_KEY does."""
    return not _PUBLIC_VARIABLE_WORDS.isdisjoint(variable_words(name))


def is_secret_name(name: str) -> bool:
    """Whether a variable of this name holds a secret. TOKEN_TTL and PASSWORD_FILE do not."""
    words = variable_words(name)
    while words and (words[-1].isdigit() or words[-1] in _QUALIFIERS):
        words.pop()
    if not words or name == "PWD" or not _is_secret_word(words[-1]) or is_public_name(name):
        return False
    is_lookup_key = len(words) > 1 and words[-1] in ("key", "keys") and words[-2] in _LOOKUP_KEYS
    return not is_lookup_key


def mentions_secret(name: str) -> bool:
    """Whether any word of a variable's name is one such as `token` or `password`."""
    return any(map(_is_secret_word, variable_words(name)))


def _is_secret_word(word: str) -> bool:
    word = word.rstrip("0123456789")
    return word in _SECRET_WORDS or word.endswith(_SECRET_WORD_ENDINGS)
