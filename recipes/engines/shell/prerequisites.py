"""Marks each simple command of a syntax tree with those that must have succeeded before it runs.

In `a && b`, `a || exit; b` and `if a; then b; fi`, b runs only if a succeeded. In `a; b` it runs
whatever became of a.
"""

from __future__ import annotations

from recipes.engines.shell import syntax

TYPE_CHECKING = False
if TYPE_CHECKING:
    #: The commands that have succeeded at some point. None if that point is never reached.
    Succeeded = frozenset[syntax.Simple] | None
    #: What has succeeded when a node succeeds, and when it fails.
    Outcomes = tuple[Succeeded, Succeeded]

_JUMPS = ("exit", "return", "continue", "break")
_MAX_REMEMBERED = 200


def mark_prerequisites(tree: syntax.Node) -> None:
    """Set `prerequisites`, `is_tested` and `decides_status` throughout the tree."""
    on_success, _ = _mark(tree, frozenset(), is_tested=False)
    for node in on_success or ():
        node.decides_status = True


def _mark(node: syntax.Node, before: Succeeded, *, is_tested: bool) -> Outcomes:
    if isinstance(node, syntax.Simple):
        return _mark_simple(node, before, is_tested=is_tested)
    if isinstance(node, syntax.Sequence):
        outcomes: Outcomes = (before, before)
        for item in node.items:
            outcomes = _mark(item, _either(*outcomes), is_tested=is_tested)
        return outcomes
    if isinstance(node, syntax.AndOr):
        return _mark_list(node, before, is_tested=is_tested)
    if isinstance(node, syntax.Pipeline):
        return _mark_pipeline(node, before, is_tested=is_tested)
    if isinstance(node, syntax.If):
        return _mark_if(node, before, is_tested=is_tested)
    if isinstance(node, syntax.Redirected):
        return _mark(node.body, before, is_tested=is_tested)
    if isinstance(node, syntax.Subshell):
        on_success, _ = _mark(node.body, before, is_tested=is_tested or node.background)
        return (before if node.background else on_success or before), before
    _mark_bodies(node, before, is_tested=is_tested)
    return before, before


def _mark_simple(node: syntax.Simple, before: Succeeded, *, is_tested: bool) -> Outcomes:
    node.prerequisites = before or frozenset()
    node.is_tested = is_tested
    if before is None or _is_jump(node):
        return None, None
    if len(before) >= _MAX_REMEMBERED:
        return before, before
    return before | {node}, before


def _is_jump(node: syntax.Simple) -> bool:
    if not node.words or not node.words[0].parts:
        return False
    first = node.words[0].parts[0]
    return isinstance(first, syntax.Text) and first.value in _JUMPS


def _mark_list(node: syntax.AndOr, before: Succeeded, *, is_tested: bool) -> Outcomes:
    on_success, on_failure = _mark(node.first, before, is_tested=True)
    last = node.rest[-1][1]
    for operator, item in node.rest:
        is_item_tested = is_tested or item is not last
        if operator == "&&":
            on_success, failed = _mark(item, on_success, is_tested=is_item_tested)
            on_failure = _either(on_failure, failed)
        else:
            succeeded, on_failure = _mark(item, on_failure, is_tested=is_item_tested)
            on_success = _either(on_success, succeeded)
    return on_success, on_failure


def _mark_pipeline(node: syntax.Pipeline, before: Succeeded, *, is_tested: bool) -> Outcomes:
    *feeders, last = node.stages
    for stage in feeders:
        _mark(stage, before, is_tested=True)
    on_success, on_failure = _mark(last, before, is_tested=is_tested or node.negated)
    if node.negated:
        return on_failure, on_success
    return on_success, on_failure


def _mark_if(node: syntax.If, before: Succeeded, *, is_tested: bool) -> Outcomes:
    ends = []
    for condition, body in node.arms:
        passed, before = _mark(condition, before, is_tested=True)
        ends.append(_mark(body, passed, is_tested=is_tested))
    if node.otherwise:
        on_success, on_failure = _mark(node.otherwise, before, is_tested=is_tested)
    else:
        on_success = before
        on_failure = None
    for succeeded, failed in ends:
        on_success = _either(on_success, succeeded)
        on_failure = _either(on_failure, failed)
    return on_success, on_failure


def _mark_bodies(node: syntax.Node, before: Succeeded, *, is_tested: bool) -> None:
    """Mark the inside of a loop, a `case` or a function, which may not run at all."""
    if isinstance(node, syntax.While):
        _mark(node.condition, before, is_tested=True)
    if isinstance(node, (syntax.While, syntax.For, syntax.Function)):
        _mark(node.body, before, is_tested=is_tested)
    elif isinstance(node, syntax.CaseCommand):
        for _, body in node.arms:
            _mark(body, before, is_tested=is_tested)


def _either(first: Succeeded, second: Succeeded) -> Succeeded:
    """What has succeeded at a point that two ways lead to."""
    if first is None:
        return second
    if second is None:
        return first
    return first & second
