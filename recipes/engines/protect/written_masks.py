"""Refusing a call that would put a mask where the real value belongs."""

from __future__ import annotations

from common import credentials, reply
from common.assignments import start_of
from common.text import one_line
from recipes.engines.client import tool_response
from recipes.engines.protect.masking import Masker, was_shown

TYPE_CHECKING = False
if TYPE_CHECKING:
    from common.context import Context
    from common.events import ToolEvent
    from common.reply import Reply

RULE = "secrets.mask"
_MAX_NAME_LENGTH = 80


def refuse_written_mask(event: ToolEvent, context: Context) -> Reply | None:
    """Deny an edit, a command or an MCP call that writes or sends a mask that hides a secret.

    Text that only looks like a mask passes, and so does a mask that the file has already.
    """
    names = _mask_names("\n".join(tool_response.texts(event.tool_input)))
    if not names or context.earlier.parts.get("rule") == RULE:
        return None
    targets = _written_files(event, context)
    if targets is None:
        return None
    masker = Masker(context, by_context=True)
    for name in names:
        if _stands_for_secret(name, targets, masker, context):
            return reply.deny(_refusal(name), rule=RULE)
    return None


def _mask_names(text: str) -> list[str]:
    """The name in each mask. In a sed script or a pattern, a backslash comes before the bracket."""
    names = []
    for piece in text.split(credentials.MARK_START)[1:]:
        name, end, _ = piece[:_MAX_NAME_LENGTH].partition("]")
        if end:
            names.append(name.rstrip("\\"))
    return list(dict.fromkeys(names))


def _written_files(event: ToolEvent, context: Context) -> list[str] | None:
    """The files that the call is known to change. None if it does nothing but read."""
    from recipes.engines.effects.tool_calls import effects_of_call
    from recipes.engines.protect.unreadable import READING_ERRORS

    try:
        effects = effects_of_call(event, context.project.cwd, context.shared)
    except READING_ERRORS:
        return []
    writing = [effect for effect in effects if not effect.only_reads]
    if not writing:
        return None
    return [effect.path for effect in writing if effect.path]


def _stands_for_secret(name: str, targets: list[str], masker: Masker, context: Context) -> bool:
    if any(span.kind == name for path in targets for span in masker.find_in_file(path)):
        return True
    mask = credentials.MARK.format(name)
    if targets and all(mask in start_of(path) for path in targets):
        return False
    return was_shown(name, context) or (name != "secret" and name in masker.known.sources)


def _refusal(name: str) -> str:
    mask = credentials.MARK.format(one_line(name))
    return (
        f"Hookbook [{RULE}] {mask} is only what you were shown in place of a secret. "
        "This call would write it where the real value belongs.\n"
        "Safer: Leave that value as it is, and use Edit on the text around it. To remove or use "
        "it, let a command do so (`sed`, `$NAME`). To mention it in prose, write its name alone."
    )
