"""Finding credentials in text: the one detector for everything that Hookbook masks.

It knows three kinds of evidence. *Values* are the project's real secrets. *Shapes* are tokens with
an issuer's prefix, and private keys. *Context* is what stands before a value, such as `--password`;
that also fits made-up values in code, so it can be left out. Randomness alone is no evidence, so
hashes and UUIDs pass.

Every pattern takes linear time: a run of unbounded length is either the end of its match, or
cannot be entered twice. Without context, `re` is imported only for text that nearly matches.
"""

from __future__ import annotations

from common.secret_names import is_secret_name
from common.text import clip, printable
from common.value_search import ValueSearch

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Mapping

    Values = Mapping[str, str]  # each secret value, and the name to show in its place

MARK_START = "[masked "
MARK = MARK_START + "{}]"

# Not inside a word, though an escaped newline, a URL escape or a colour code may come before.
_TOKEN_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%[0-9A-F]{2})|(?<=[0-9\[]m))"
_MIN_TOKEN_LENGTH = 20
_TOKEN_PUNCTUATION = dict.fromkeys(map(ord, "_-./"), "a")

# Kind, prefixes (a pattern is compiled only if a long word starts with one), and the pattern.
# Where a pattern has groups, the one that matched is the credential.
_TOKENS = (
    ("Anthropic key", "sk-ant-", r"sk-ant-[\w-]{20,}"),
    ("API key", "sk-", r"sk-(?:(?:proj|svcacct|admin|or-v1)-[\w-]{30,}|[A-Za-z0-9]{32,})"),
    ("GitHub token", "ghp_ gho_ ghu_ ghs_ ghr_", r"gh[pousr]_[A-Za-z0-9]{30,}"),
    ("GitHub token", "github_pat_", r"github_pat_\w{40,}"),
    ("GitLab token", "glpat- gldt- glrt- glptt-", r"gl(?:pat|dt|rt|ptt)-[\w-]{20,}(?:\.\w+){0,2}"),
    ("AWS key", "AKIA ASIA", r"A[KS]IA[A-Z0-9]{16}(?![A-Za-z0-9])"),
    ("Google key", "AIza", r"AIza[\w-]{35,}"),
    ("Google token", "ya29. GOCSPX-", r"ya29\.[\w.-]{30,}|GOCSPX-[\w-]{24,}"),
    ("Slack token", "xox xapp-", r"(?:xox[abeprs]|xapp)-\d[A-Za-z0-9-]{20,}"),
    ("webhook", "hooks.slack.com", r"hooks\.slack\.com/(?:services|triggers)/([\w/]{24,})"),
    ("webhook", "/api/webhooks/", r"discord(?:app)?\.com/api/webhooks/(\d{1,30}/[\w-]{30,})"),
    ("Stripe key", "k_live_ k_test_ whsec_", r"(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{20,}"),
    ("npm token", "npm_", r"npm_[A-Za-z0-9]{36,}"),
    ("PyPI token", "pypi-Ag", r"pypi-Ag[\w-]{50,}"),
    ("Hugging Face token", "hf_", r"hf_[A-Za-z0-9]{34,}"),
    ("SendGrid key", "SG.", r"SG\.[\w-]{20,24}\.[\w-]{40,}"),
    ("DigitalOcean token", "doo_v1_ dop_v1_ dor_v1_", r"do[opr]_v1_[a-f0-9]{64}"),
    ("Docker token", "dckr_", r"dckr_[po]at_[\w-]{24,}"),
    ("Shopify token", "shpat_ shpss_ shpca_", r"shp(?:at|ss|ca)_[a-f0-9]{32}"),
    ("Supabase key", "sbp_ sb_secret_", r"sbp_[a-f0-9]{40}|sb_secret_[\w-]{20,}"),
    ("Vault token", "hvs. hvb.", r"hv[sb]\.[\w-]{24,}"),
    ("API key", "gsk_ xai- pplx- lin_api_", r"(?:gsk_|xai-|pplx-|lin_api_)[A-Za-z0-9]{40,}"),
    ("private key", "AGE-SECRET-KEY-1", r"AGE-SECRET-KEY-1[A-Z0-9]{50,}"),
    ("JSON web token", "eyJ", r"eyJ(?:[\w-]{8,}\.[\w-]{8,}\.[\w-]{16,}|[\w-]*())"),
)
# Parts of the keys in issuers' own documentation: jwt.io, Supabase's demo, Stripe and GitHub.
_DOCUMENTED_KEYS = (
    "eyJzdWIiOiIxMjM0NTY3ODkw eyJpc3MiOiJzdXBhYmFzZS1kZW1v "
    "_4eC39HqLyjWD _BQokikJOvBiI _16C7e42F292c"
)
_KEY_HEADER = r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
_KEY_BODY = r"[A-Za-z0-9+/]{40}"
_MAX_KEY_LENGTH = 20_000
_MAX_HEADER_TO_BODY = 300
_MAX_VALUE_LENGTH = 200  # as in the patterns
_MAX_NAME_PREFIX = 40
_NAME_ENDING_LENGTH = 10
_MIN_SECRET_LENGTH = 12
_MIN_DISTINCT_CHARACTERS = 3
_AS_USER_IN_URL = r"https?://([A-Za-z0-9]{20,200})(?::|:x-oauth-basic)?@[\w\[]"
_IN_URL = r"://[^\s/:@\"']{0,200}:([^\s/\"'?#]{1,200})@[\w\[]"
_IN_HEADER = (
    r"(?i)(?:authorization[\\\"']{0,2}[:=] ?[\\\"']{0,2}(?:basic|token)|bearer) ([\w.~+/=-]{12,})"
)
_AFTER_USER_FLAG = r"curl\b[^\n|;]{0,200}? (?:-u|--user)[ =][\"']?[\w.@-]{0,80}:([^\s\"']{4,})"
# Each program, and the option that gives it a password.
_PASSWORD_FLAGS = {
    "mysql": r"[\w-]{0,10} (?:[^\n|;&]{0,200}? )?-p",
    "mariadb": r"[\w-]{0,10} (?:[^\n|;&]{0,200}? )?-p",
    "sshpass": " -p ?",
    " login": r" (?:[^\n|;&]{0,200}? )?-p ",
    "mongo": r"(?:sh|dump|restore|export|import)? (?:[^\n|;&]{0,200}? )?-p ",
    "redis-cli": r" (?:[^\n|;&]{0,200}? )?-a ",
    "sqlcmd": r" (?:[^\n|;&]{0,200}? )?-P ",
}
_FLAG_VALUE = r"[\"']?([^\s\"'`]{6,})"
_IN_COOKIE = r"(?i)cookie[\\\"']{0,2}[: ] ?[\\\"']{0,2}[\w.-]{1,80}=([^\n\"'\\]{8,})"
_IN_SQL = r"(?i)(?:password|identified(?: with \w{1,40})? by) \\?'([^'\\\n]{4,200})\\?'"
_NAME_HINTS = "pass pwd secret token key"
_ASSIGNED = (
    r"(?i)(?=[aekmpst])(?P<name>pass(?:word|wd|phrase)|(?<=_)(?:pass|pwd|(?-i:KEY))|secret|token"
    r"|(?:api|access|account|auth|encryption|master|private|secret|signing)[_-]?key(?:_base)?)"
    r"(?P<operator>\\?[\"']? {0,3}(?::=|=>|[:=]) {0,3}| )"
    r"(?:\\?\"(?=(?P<double>[^\"\\\n]{6,200})\\?\")|'(?=(?P<single>[^'\n]{6,200})')"
    r"|[\"']?(?=(?P<bare>[^\s\"'`,;&()<>\[\]{}\\]{6,200})))"
)
_CHARACTER_CLASSES = str.maketrans(
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789", "a" * 26 + "A" * 26 + "0" * 10
)
_LETTERS_BETWEEN_DIGITS = tuple(f"0{'a' * letters}0" for letters in range(1, 9))
_PLACEHOLDER_WORDS = (
    "example placeholder changeme change_me change-me changeit your_ your- dummy redacted masked "
    "xxxx **** .... … _here -here replace sample"
)
_FILLERS = "00000000 abcdefgh 12345678"
_STOCK_VALUES = "password passwd pass secret token postgres mysql root admin guest test user pwd"
# A name such as `next_page_token` holds data, and no credential.
_DATA_TOKEN_WORDS = "page next continuation csrf xsrf sync idempotency"
_ATTRIBUTE_ACCESS = r"[A-Za-z_]+\d{0,3}(?:\??\.[A-Za-z_]+\d{0,3})+[!:]?"  # settings.db.password
_VARIABLE_NAME = r"[A-Z_]+|[a-z_]*pass[a-z_]*\d?"


class CredentialSpan:
    """Where a credential is: `text[start:end]` is one of this `kind`, such as "GitHub token"."""

    def __init__(self, kind: str, start: int, end: int) -> None:
        self.kind = kind
        self.start = start
        self.end = end

    def __repr__(self) -> str:
        return f"CredentialSpan({self.kind!r}, {self.start}, {self.end})"


class ProjectValues:
    """The secret values of the project that this process works in, read when first needed."""

    def __init__(self) -> None:
        self.load_with(dict)

    def load_with(self, load: Callable[[], Values]) -> None:
        """Say how to get them. The runner and the command line do, once they know the project."""
        self._load = load
        self._values: Values | None = None

    def get(self) -> Values:
        if self._values is None:
            try:
                self._values = self._load()
            except Exception:  # a guard's refusal must get out, even if masked by shape alone
                self._values = {}
        return self._values


project_values = ProjectValues()


def find(
    text: str, values: Values | None = None, *, by_context: bool = True
) -> list[CredentialSpan]:
    """The credentials in the text: in order, and never overlapping.

    `values` are the project's unless they are given.
    """
    if not text:
        return []
    if values is None:
        values = project_values.get()
    spans = [*_literals(text, values), *_private_keys(text), *_tokens(text)]
    if by_context:
        spans += _by_context(text)
    merged: list[CredentialSpan] = []
    for span in sorted(spans, key=lambda span: span.start):
        if merged and span.start < merged[-1].end:
            merged[-1].end = max(merged[-1].end, span.end)
        else:
            merged.append(span)
    return merged


def mask(text: str, values: Values | None = None, *, by_context: bool = True) -> str:
    """The text with "[masked GitHub token]" and its like in place of what `find` finds."""
    return replace(text, find(text, values, by_context=by_context))


def replace(text: str, spans: list[CredentialSpan], *, keep_lines: bool = False) -> str:
    """The text with a mask for each span; with `keep_lines`, for each line of each span."""
    pieces = []
    position = 0
    for span in spans:
        lines = 1
        if keep_lines:
            lines += text.count("\n", span.start, span.end)
        pieces.append(text[position : span.start])
        pieces.append("\n".join([MARK.format(span.kind)] * lines))
        position = span.end
    pieces.append(text[position:])
    return "".join(pieces)


def excerpt(text: str, limit: int) -> str:
    """The start of a text of any size, masked before it is cut: half a token has no known shape."""
    searched = limit + _MAX_KEY_LENGTH
    masked = printable(mask(text[:searched]))
    if len(text) > searched:  # masking may have drawn the cut-off end into view
        masked = masked[:-_MAX_VALUE_LENGTH] + "…"
    return clip(masked, limit)


def is_placeholder(value: str) -> bool:
    """Whether a value only stands for a credential: a template, a variable, a stock default."""
    lower = value.lower()
    return (
        len(set(value)) < _MIN_DISTINCT_CHARACTERS
        or _contains_any(value, _DOCUMENTED_KEYS)
        or _is_template(value)
        or lower in _STOCK_VALUES.split()
        or _contains_any(lower[:_MAX_VALUE_LENGTH], _PLACEHOLDER_WORDS)
    )


def looks_random(value: str) -> bool:
    """Whether letters and digits, or cases, alternate as they do not in words and identifiers."""
    classes = value[:_MAX_VALUE_LENGTH].translate(_CHARACTER_CLASSES)
    caseless = classes.lower()
    return "aAAaA" in classes or any(run in caseless for run in _LETTERS_BETWEEN_DIGITS)


def _is_made_up(value: str) -> bool:
    """Whether text that only looks like a credential is a placeholder, or typed as a filler."""
    return is_placeholder(value) or _contains_any(value[:_MAX_VALUE_LENGTH].lower(), _FILLERS)


def _is_template(value: str) -> bool:
    if value.startswith(("${", "$(", "#{", "{{")) or value[0] + value[-1] in ("<>", "{}", "[]"):
        return True
    # A generated password may also open with a dollar sign or a bracket.
    return value[0] in "$<{%[" and (value.isupper() or not looks_random(value))


def _contains_any(text: str, words: str) -> bool:
    return any(word in text for word in words.split())


def _matches(kind: str, pattern: str, text: str, start: str = "") -> Iterator[CredentialSpan]:
    """The matches of a pattern that are no placeholders, and at whose beginning `start` matches.

    `start` is checked apart, since `re` scans fast only for a pattern that opens with plain text.
    """
    import re

    for match in re.finditer(pattern, text, re.ASCII):
        group = match.lastindex or 0
        if re.compile(start).match(text, match.start()) and not _is_made_up(match[group]):
            yield CredentialSpan(kind, *match.span(group))


def _random_matches(pattern: str, text: str) -> Iterator[CredentialSpan]:
    for span in _matches("token", pattern, text):
        if looks_random(text[span.start : span.end]):
            yield span


def _tokens(text: str) -> Iterator[CredentialSpan]:
    for kind, prefixes, pattern in _TOKENS:
        if any(_starts_long_word(prefix, text) for prefix in prefixes.split()):
            yield from _matches(kind, pattern, text, _TOKEN_START)


def _starts_long_word(prefix: str, text: str) -> bool:
    start = text.find(prefix)
    while start >= 0:
        word = text[start : start + _MIN_TOKEN_LENGTH]
        if word.translate(_TOKEN_PUNCTUATION).isalnum():
            return True
        start = text.find(prefix, start + 1)
    return False


def _literals(text: str, values: Values) -> Iterator[CredentialSpan]:
    search = ValueSearch(text)
    for value, name in values.items():
        for start, end in search.places(value):
            yield CredentialSpan(name, start, end)


def _private_keys(text: str) -> Iterator[CredentialSpan]:
    """Each PEM key: to its footer or, if it is cut off, to the last line that looks like a body."""
    if "PRIVATE KEY" not in text:
        return
    import re

    headers = list(re.finditer(_KEY_HEADER, text))
    next_starts = [header.start() for header in headers[1:]] + [len(text)]
    for header, next_start in zip(headers, next_starts):
        rest = text[header.end() : min(next_start, header.end() + _MAX_KEY_LENGTH)]
        if not re.search(_KEY_BODY, rest[:_MAX_HEADER_TO_BODY]):
            continue
        last_line = re.search(_KEY_HEADER.replace("BEGIN", "END"), rest)
        if not last_line:
            last_line = list(re.finditer(_KEY_BODY + r"[A-Za-z0-9+/=]*", rest))[-1]
        yield CredentialSpan("private key", header.start(), header.end() + last_line.end())


def _by_context(text: str) -> Iterator[CredentialSpan]:
    """Values that have no shape of their own, known by the URL, flag, header or name before."""
    lower = text.lower()
    if "://" in text and "@" in text:
        yield from _matches("password", _IN_URL, text)
        yield from _random_matches(_AS_USER_IN_URL, text)
    for program, flag in _PASSWORD_FLAGS.items():
        if program in text:
            yield from _matches("password", program + flag + _FLAG_VALUE, text)
    if _contains_any(lower, "password identified") and _contains_any(lower, "alter create"):
        yield from _matches("password", _IN_SQL, text)
    if "cookie" in lower:
        yield from _random_matches(_IN_COOKIE, text)
    if "curl" in text:
        yield from _matches("password", _AFTER_USER_FLAG, text)
    if _contains_any(lower, "authorization bearer"):
        yield from _random_matches(_IN_HEADER, text)
    if _contains_any(lower, _NAME_HINTS):
        yield from _assigned_values(text)


def _assigned_values(text: str) -> Iterator[CredentialSpan]:
    """The values in `DB_PASSWORD=...`, `"api_key": "..."` and `--token ...`."""
    import re

    assignment = re.compile(_ASSIGNED)
    rest_of_value = re.compile(r"[\w.~+/=-]*")  # what lies beyond the pattern's limit
    position = 0
    while match := assignment.search(text, position):
        position = match.end()
        quoting = match.lastgroup or "bare"
        start, end = match.span(quoting)
        if quoting == "bare" and _is_code(match[quoting], following=text[end : end + 1]):
            continue
        before = text[max(match.start() - _MAX_NAME_PREFIX, 0) : match.start()]
        whole_name = re.split(r"[^\w-]", before)[-1] + match["name"]
        if _is_secret(whole_name, match["operator"], match[quoting]):
            rest = rest_of_value.match(text, end)
            position = rest.end() if rest else end
            kind = "password" if _contains_any(match["name"].lower(), "pass pwd") else "secret"
            yield CredentialSpan(kind, start, position)


def _is_code(unquoted_value: str, following: str) -> bool:
    """Whether a value is a call, a subscript or an attribute, which only names a credential."""
    import re

    return following in ("(", "[") or bool(re.fullmatch(_ATTRIBUTE_ACCESS, unquoted_value))


def _is_secret(name: str, operator: str, value: str) -> bool:
    """Whether the value that a credential-like name is given is a real credential."""
    if operator == " " and not name.startswith("--"):  # prose
        return False
    if _is_made_up(value) or _is_reference(value):
        return False
    lower_name = name.lower()
    if lower_name.endswith("token") and _contains_any(lower_name, _DATA_TOKEN_WORDS):
        return False
    if lower_name.endswith("key") and not is_secret_name(name):
        return False
    if _contains_any(lower_name[-_NAME_ENDING_LENGTH:], "pass pwd"):
        return _is_password(name, operator, value)
    return len(value) >= _MIN_SECRET_LENGTH and " " not in value and looks_random(value)


def _is_reference(value: str) -> bool:
    """Whether a value says where a credential is: a template, a URL or a path."""
    if _contains_any(value, "${ {{ ://"):
        return True
    return value.startswith(("/", "./", "../", "~/")) and not looks_random(value)


def _is_password(name: str, operator: str, value: str) -> bool:
    """Whether a value is a password, which unlike a token need not look random."""
    import re

    if re.fullmatch(_VARIABLE_NAME, value) or value.isdigit():
        return False
    is_shell_syntax = operator == "=" and (name.startswith("--") or name.isupper())
    has_digit = any(character.isdigit() for character in value)
    return is_shell_syntax or (has_digit and " " not in value)
