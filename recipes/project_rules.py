"""Your own rules for shell commands: deny, ask, warn or rewrite.

"Use pnpm, not npm", "no --no-verify", "no commits on main". Rules match parsed commands, so they
see through wrappers and ignore text that is only data. The guards judge a rewritten command again.
"""

from __future__ import annotations

import os
import sys

if __name__ == "__main__":  # run alone, from any folder
    sys.path.insert(0, os.path.join(os.path.dirname(__file__), ".."))

from common import reply
from common.events import SHELL_TOOLS, PreSkillShellCommand, PreToolUse
from common.option import Option
from common.recipe import Recipe
from common.text import did_you_mean, one_line
from recipes.engines.effects.tool_calls import script_of
from recipes.engines.protect.command_rules import (
    CommandRule,
    find_matches,
    replacements_for,
    rewritten,
)
from recipes.engines.protect.unreadable import READING_ERRORS, ask_about_unreadable
from recipes.engines.shell.walk import read_once

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from common.context import Context
    from common.events import ToolEvent
    from common.reply import Reply
    from common.stage import Stage
    from recipes.engines.protect.command_rules import Replacements, RuleMatch
    from recipes.engines.shell.command import Command, Script

KEYS = ["match", "action", "message", "to", "branches", "unless"]
KEYS_WITH_LISTS = ("match", "branches", "unless")
ACTIONS = ["deny", "ask", "warn", "rewrite", "off"]
MAX_NOTES = 5


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _fault_in_rules(rules: dict[str, dict[str, Any]]) -> str | None:
    for name, rule in rules.items():
        if fault := _fault_in_keys(rule) or _fault_in_action(rule):
            return f"has a rule {one_line(name, 60)} {fault}"
    return None


def _fault_in_keys(rule: dict[str, Any]) -> str | None:
    for key, value in rule.items():
        if key not in KEYS:
            return f"with the unknown key {key} ({_hint(key, KEYS)})"
        texts = _as_list(value) if key in KEYS_WITH_LISTS else [value]
        if not all(isinstance(text, str) and text.strip() for text in texts):
            return f"whose {key} is not text"
    return None


def _fault_in_action(rule: dict[str, Any]) -> str | None:
    action = rule.get("action", "deny")
    if action not in ACTIONS:
        return f"with the unknown action {action} ({_hint(action, ACTIONS)})"
    if action == "off":
        return None
    if not rule.get("match"):
        return 'without a "match"'
    if ("to" in rule) != (action == "rewrite"):
        return 'that needs both "to" and "action": "rewrite", or neither'
    return None


def _hint(word: str, known: list[str]) -> str:
    return did_you_mean(word, known).strip() or "there are " + ", ".join(known)


recipe = Recipe(
    "project-rules",
    __doc__,
    order=5,
    guard=True,
    options={
        "rules": Option(
            {},
            "Each rule by a name of your choice, with `match`, and optionally `action`, `message`,"
            " `to`, `branches` and `unless`.",
            items=dict,
            check=_fault_in_rules,
            loosens=lambda project, user: any(project.get(name) != user[name] for name in user),
        ),
    },
)


class Breach:
    """A command that one of the rules matches, and what is to be done about it."""

    def __init__(self, match: RuleMatch, rule: dict[str, Any]) -> None:
        self.match = match
        self.id = f"project.{one_line(match.rule.name, 60)}"
        self.action: str = rule.get("action", "deny")
        message = "A rule of this project is against it."
        if match.rule.to:
            message = f"Use `{match.rule.to}` instead."
        message = one_line(rule.get("message", message), 500)
        self.text = f"Hookbook [{self.id}] `{one_line(str(match.command), 120)}`\n{message}"


@recipe.on(PreToolUse, tools=(*SHELL_TOOLS, "mcp__*"))
@recipe.on(PreSkillShellCommand, tools=SHELL_TOOLS)
def judge(event: ToolEvent, context: Context) -> Reply | None:
    rules = context.options["rules"]
    if not rules:
        return None
    try:
        breaches = _breaches(script_of(event, context.project.cwd, context.shared), rules)
    except READING_ERRORS as error:
        return ask_about_unreadable(error, context)
    new_command = _rewrite(event, breaches)
    if not new_command:
        return _decision(breaches) or _notes(breaches, event)
    again = _breaches(read_once(new_command, context.project.cwd, context.shared), rules)
    breaches += [breach for breach in again if breach.action != "rewrite"]
    decision = _decision(breaches)
    if decision and decision.decision == "deny":
        return decision
    changed = reply.updated_input({**event.tool_input, "command": new_command})
    return changed + (decision or _notes(breaches, event, new_command))


def _breaches(script: Script, rules: dict[str, dict[str, Any]]) -> list[Breach]:
    active = [
        CommandRule(
            name,
            patterns=_as_list(rule["match"]),
            branches=_as_list(rule.get("branches", [])),
            unless=_as_list(rule.get("unless", [])),
            to=rule.get("to", ""),
        )
        for name, rule in rules.items()
        if rule.get("action") != "off"
    ]
    return [Breach(match, rules[match.rule.name]) for match in find_matches(script, active)]


def _rewrite(event: ToolEvent, breaches: list[Breach]) -> str:
    """The new command, if any. What cannot be rewritten is denied, with the rule's message."""
    can_rewrite = isinstance(event, PreToolUse) and event.tool_name in ("Bash", "Monitor")
    replacements: Replacements = {}
    done: set[Command] = set()
    for breach in breaches:
        if breach.action != "rewrite" or breach.match.command in done:
            continue
        done.add(breach.match.command)  # the first rule that matches a command rewrites it
        own = replacements_for(breach.match, event.command) if can_rewrite else None
        if own is None:
            breach.action = "deny"
        else:
            replacements.update(own)
    new_command = rewritten(event.command, replacements)
    if new_command == event.command:
        return ""
    return new_command


def _decision(breaches: list[Breach]) -> Reply | None:
    """The first breach that denies, or else the first that asks."""
    for breach in breaches:
        if breach.action == "deny":
            return reply.deny(breach.text, rule=breach.id)
    for breach in breaches:
        if breach.action == "ask":
            return reply.ask(breach.text, rule=breach.id)
    return None


def _notes(breaches: list[Breach], event: ToolEvent, new_command: str = "") -> Reply | None:
    """What the model is told of warnings and rewrites."""
    if not breaches or not isinstance(event, PreToolUse):
        return None
    notes = list(dict.fromkeys(breach.text for breach in breaches))[:MAX_NOTES]
    if new_command:
        notes.append(f"The command was changed to: {new_command[:1000]}")
    return reply.context("\n".join(notes))


@recipe.scenario
def scenario(stage: Stage) -> None:
    rules = {
        "pnpm": {"match": "npm", "action": "rewrite", "to": "pnpm"},
        "main": {"match": "git commit", "branches": "main", "message": "Make a branch first."},
    }
    stage.configure("project-rules", rules=rules)
    stage.show("You add two rules: use pnpm, and no commits on main.")
    answer = stage.propose("cd web && npm test")
    stage.expect("cd web && pnpm test" in answer.context, "the command with pnpm")
    answer = stage.propose("git commit -m 'Drop npm'")
    stage.expect("Make a branch first." in answer.reason, "a refusal")
    answer = stage.propose("git switch -c pnpm && git commit -m 'Drop npm'")
    stage.expect(not answer.decision, "silence")


if __name__ == "__main__":
    recipe.main()
