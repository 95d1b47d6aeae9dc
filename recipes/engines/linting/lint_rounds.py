"""lint-on-edit's two rounds. Each gives findings as `file:line: message`, and notices."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress

from common import state
from common.context import Context
from recipes.engines.changes.queries import Change
from recipes.engines.linting import new_findings
from recipes.engines.toolchain import agent_edits
from recipes.engines.toolchain.edits import Edit
from recipes.engines.toolchain.tool import Workshop


def after_batch(context: Context, changes: Sequence[Change]) -> tuple[list[str], str]:
    """The fast linters' findings that cannot wait, and that this agent has not had in this turn."""
    findings, notices = [], []
    for shop, inside in agent_edits.by_tree(context, changes, context.options["timeout"]):
        told_of = context.shared.get(agent_edits.UNPARSABLE, ())
        made = [e for e in agent_edits.of_batch(context, shop, inside) if e.path not in told_of]
        report = _introduced(context, shop, made, slow_too=False)
        urgent = [entry for entry in report if not new_findings.can_wait(entry[1])]
        findings += new_findings.in_words(shop, _untold(context, urgent, made))
        notices.append(agent_edits.news(context, shop))
    return findings, "\n".join(filter(None, notices))


def at_stop(context: Context, changes: Sequence[Change]) -> tuple[list[str], str]:
    findings, notices = [], []
    for shop, inside in agent_edits.by_tree(context, changes, context.options["slow_timeout"]):
        made = agent_edits.of_turn(shop, inside)
        findings += new_findings.in_words(shop, _introduced(context, shop, made, slow_too=True))
        notices.append(agent_edits.news(context, shop))
    return findings, "\n".join(filter(None, notices))


def _introduced(
    context: Context, shop: Workshop, made: Sequence[Edit], slow_too: bool
) -> new_findings.Report:
    work = agent_edits.work_for(
        shop,
        made,
        lambda edit: new_findings.linters_for(
            shop, edit.path, edit.after, context.options, slow_too
        ),
    )
    return new_findings.introduced(shop, work, made)


def _untold(
    context: Context, report: new_findings.Report, made: Sequence[Edit]
) -> new_findings.Report:
    """A finding is known by the text of its line, since the number moves."""
    if not report:
        return []
    name = f"lint-told-{state.safe_name(context.event.agent_id or 'main')}"
    stored = context.session.load(name)
    told = stored.get("told") if stored.get("turn") == context.event.prompt_id else None
    known = Counter(map(str, told)) if isinstance(told, list) else Counter()
    lines = {edit.path: edit.lines for edit in made}
    seen: Counter[str] = Counter()
    untold = []
    for linter, found in report:
        text = lines[found.path][found.line - 1 : found.line]
        mark = state.digest(ascii((found.path, found.message, text)).encode())
        seen[mark] += 1
        untold += [(linter, found)] if seen[mark] > known[mark] else []
    with suppress(OSError):  # then the model hears it twice
        marks = list((known | seen).elements())
        context.session.save(name, {"turn": context.event.prompt_id, "told": marks})
    return untold
