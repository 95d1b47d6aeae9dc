"""Masking what a tool returns, and reporting what cannot be masked."""

from __future__ import annotations

import os

from common import credentials, reply
from common.assignments import MAX_READ, start_of
from common.known_secrets import ENVIRONMENT, KnownSecrets, is_source
from common.paths import native, real_path
from common.text import first_few
from recipes.engines.client import tool_response
from recipes.engines.protect import secret_options
from recipes.engines.protect.project_paths import display

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from common.context import Context
    from common.credentials import CredentialSpan
    from common.events import PostToolUse, PostToolUseFailure, ToolCall
    from common.reply import Reply

#: With this in it, a prompt is sent whatever it holds or attaches.
SEND_ANYWAY = "[send anyway]"
#: In `context.shared`: a recipe has dealt with this call's output.
_OUTPUT_IS_CHECKED = "output is checked for secrets"
_ANY_MASK = "masked-output"
_MAX_NAMED_FILES = 20
_MAX_REMEMBERED_WORDS = 50
_MAX_COMMAND_LENGTH = 5000
_MAX_NAMED_KEYS = 5
_WORD_BREAKS = dict.fromkeys(map(ord, "\"'`;|&<>()="), " ")
_DIFF_HEADER = "diff --git "
_EXPLANATION = (
    "Hookbook put [masked ...] in place of secrets in this output. Files and variables still hold "
    "the real values: refer to them by name, and never write a mask into a file. To change such a "
    "file, use Edit on the text around the mask, as an old_string with a mask in it is not found."
)


class Masker:
    """Finds the project's secret values and sure token shapes in text.

    `env_files` are more files to take values from. `by_context` also finds what only its place
    gives away, such as the word after `--password`.
    """

    def __init__(
        self, context: Context, env_files: Iterable[str] = (), *, by_context: bool = False
    ) -> None:
        self.files = secret_options.secret_files(context.config)
        self.known = KnownSecrets(secret_options.secret_name_patterns(context.config))
        self._context = context
        self._by_context = by_context
        self.known.add_project(context.project, skip=self.files.is_allowed)
        for path in (*env_files, *self.files.listed()):
            if not self.files.is_allowed(path):
                self.known.add_file(path)

    def find(self, text: str) -> list[CredentialSpan]:
        return credentials.find(text, self.known.values, by_context=self._by_context)

    def find_in_file(self, path: str) -> list[CredentialSpan]:
        """The secrets at the start of a file, unless the config allows it."""
        if self.files.is_allowed(path):
            return []
        self._add_file(path)
        return self.find(start_of(path))

    def may_find_in_file(self, path: str) -> bool:
        """Whether reading a file could show a secret. So could one that is long or not there."""
        try:
            is_seen_whole = os.path.isfile(path) and 0 < os.path.getsize(path) <= MAX_READ
        except OSError:
            return True
        return not is_seen_whole or bool(self.find_in_file(path))

    def mask_response(self, event: PostToolUse) -> Reply | None:
        """Replace a tool's response, and explain the masks once to each agent."""
        path = self._path(event.file_path)
        if event.file_path and self.files.is_allowed(path):
            return None
        self._add_named_files(event)
        masked = tool_response.map_text(event.tool_response, self._mask)
        if masked == event.tool_response:
            return None
        self._context.session.try_claim(_ANY_MASK)
        for name in _names_in(event)[:_MAX_REMEMBERED_WORDS]:
            if os.path.isfile(path := self._path(name)):
                self._context.session.try_claim(f"file {real_path(path)}")
        answer = reply.updated_output(masked)
        if self._context.once(f"explained {event.agent_id}"):
            answer += reply.context(_EXPLANATION)
        return answer

    def report_failure(self, event: PostToolUseFailure) -> Reply | None:
        """Tell the person, once for each, of the secrets in output that no hook can change."""
        self._add_named_files(event)
        self._add_diffs(event.error)
        return self.report_seen(event.error, "the output of a failed call cannot be masked")

    def report_seen(self, text: str, cause: str) -> Reply | None:
        """Tell the person which keys to rotate, now that the model has seen this text."""
        names = dict.fromkeys(span.kind for span in self.find(text))
        keys = [self._describe(name) for name in names if self._context.once(f"seen {name}")]
        if not keys:
            return None
        listed = first_few(keys, _MAX_NAMED_KEYS)
        return reply.message(f"hookbook: the model has seen a secret, as {cause}. Rotate: {listed}")

    def _mask(self, text: str) -> str:
        self._add_diffs(text)
        spans = self.find(text)
        for name in {span.kind for span in spans}:
            self._context.session.try_claim(f"mask {name}")
        return credentials.replace(text, spans, keep_lines=True)

    def _describe(self, name: str) -> str:
        source = self.known.sources.get(name)
        if source is None:
            return f"the {name}"
        if source != ENVIRONMENT:
            source = display(source, self._context.project)
        return f"{name} in {source}"

    def _add_named_files(self, call: ToolCall) -> None:
        """Take values from the secret files that the call names, wherever they are."""
        for name in list(filter(is_source, _names_in(call)))[:_MAX_NAMED_FILES]:
            self._add_file(self._path(name))

    def _path(self, name: str) -> str:
        name = name.replace("$HOME/", "~/").replace("\0", "").encode(errors="replace").decode()
        return os.path.join(self._context.project.cwd, native(os.path.expanduser(name)))

    def _add_file(self, path: str) -> None:
        if is_source(path) and not self.files.is_allowed(path):
            self.known.add_file(path)

    def _add_diffs(self, text: str) -> None:
        """Take values from a diff of a secret file, whose earlier ones are on no disk."""
        for section in text.split(_DIFF_HEADER)[1:]:
            header, _, body = section.partition("\n")
            path = os.path.join(self._context.project.root, header.rpartition(" b/")[2].strip('"'))
            if is_source(path) and not self.files.is_allowed(path):
                hunks = f"\n{body}".partition("\n@@")[2].split("\n")[1:]
                lines = [line[1:] for line in hunks if line.startswith(("+", "-", " "))]
                self.known.add_text("\n".join(lines), path)


def _names_in(call: ToolCall) -> list[str]:
    """The words of a call that may name a file. This is after the call, so no guard parsed it."""
    command = call.command[:_MAX_COMMAND_LENGTH]
    quoted = command.split('"')[1::2] + command.split("'")[1::2]
    words = command.translate(_WORD_BREAKS).split()
    names = [call.file_path, str(call.tool_input.get("path", "")), *words, *quoted]
    return list(dict.fromkeys(filter(None, names)))


def claim_output(context: Context) -> bool:
    """True for the first recipe that asks, so that one call's output is dealt with once."""
    is_first = _OUTPUT_IS_CHECKED not in context.shared
    context.shared[_OUTPUT_IS_CHECKED] = True
    return is_first


def was_shown(name: str, context: Context) -> bool:
    """Whether a mask with this name has stood in for a secret in this session."""
    return context.session.is_claimed(f"mask {name}")


def was_file_masked(path: str, context: Context) -> bool:
    """Whether the output of a call that named this file was masked in this session."""
    return context.session.is_claimed(f"file {real_path(path)}")


def has_masked(context: Context) -> bool:
    """Whether any output was masked in this session."""
    return context.session.is_claimed(_ANY_MASK)
