"""What a target of a Makefile or a justfile runs, with its prerequisites and variables."""

from __future__ import annotations

import re

MAKEFILES = ("GNUmakefile", "makefile", "Makefile")
JUSTFILES = ("justfile", "Justfile", ".justfile")
_MAX_DEPTH = 10
_MAX_LENGTH = 10_000  # of one expanded line
_ASSIGNMENT = re.compile(r"(?:(?:export|override) +)*([\w.-]+) *([:?+!]*)= *(.*)")
_RULE = re.compile(r"@?([^\s#:=][^#:\n]*?) *::?(?!=)(.*)")
_VARIABLE = re.compile(r"\$[({]([\w.-]+)[)}]|\{\{ *([\w-]+) *\}\}")
_SUB_MAKE = re.compile(r"[@+]*(?:\$[({]MAKE[)}]|make|just)((?: +[\w.-]+)+)")


class TaskFile:
    """The rules and variables in the text of such a file. Both arms of a condition count."""

    def __init__(self, text: str) -> None:
        self.variables: dict[str, str] = {}
        self.exported: dict[str, str] = {}
        self._prerequisites: dict[str, list[str]] = {}
        self._lines: dict[str, list[str]] = {}
        targets: list[str] = []
        for line in re.sub(r"\\\n\s*", " ", text).split("\n"):
            if line.strip().startswith("#") or not line.strip():
                continue
            if line[0] in " \t" and targets:
                for target in targets:
                    self._lines[target].append(line.strip())
            else:
                targets = self._read_heading(line.partition(" #")[0].strip())

    def has_target(self, target: str) -> bool:
        return target in self._lines

    def steps(self, target: str) -> list[str]:
        """The command lines that a target runs, in order, with variables filled in."""
        return self._steps(target, set())

    def _steps(self, target: str, done: set[str]) -> list[str]:
        if target in done or not self.has_target(target):
            return []
        done.add(target)
        steps = []
        for name in self._expanded(" ".join(self._prerequisites[target])).split():
            steps += self._steps(name, done)
        for line in self._lines[target]:
            call = _SUB_MAKE.fullmatch(line)
            if call and all(map(self.has_target, call[1].split())):
                for name in call[1].split():
                    steps += self._steps(name, done)
            else:
                steps.append(self._expanded(line).lstrip("@+"))
        return steps

    def _read_heading(self, line: str) -> list[str]:
        """Take in an assignment or the first line of a rule. Gives the rule's targets."""
        if self._assign(line):
            return []
        rule = _RULE.fullmatch(line)
        if not rule:
            return []
        targets = self._expanded(rule[1]).split()
        prerequisites, _, command = rule[2].partition(";")
        if self._assign(prerequisites.strip()):  # a variable for this target alone
            return []
        for target in targets:
            self._prerequisites.setdefault(target, []).append(prerequisites)
            self._lines.setdefault(target, []).extend(filter(None, [command.strip()]))
        return targets

    def _assign(self, line: str) -> bool:
        assignment = _ASSIGNMENT.fullmatch(line)
        if not assignment:
            return False
        name, operator, value = assignment.groups()
        if value[:1] in ("'", '"') and value.count(value[0]) == 2 and value.endswith(value[0]):
            value = value[1:-1]  # as just writes it
        if operator == "+":
            value = f"{self.variables.get(name, '')} {value}".strip()
        if operator != "?" or name not in self.variables:
            self.variables[name] = value
        if line.startswith("export"):
            self.exported[name] = self.variables[name]
        return True

    def _expanded(self, text: str) -> str:
        for _ in range(_MAX_DEPTH):
            text = _VARIABLE.sub(self._value, text)[:_MAX_LENGTH]
        return text

    def _value(self, reference: re.Match[str]) -> str:
        return self.variables.get(reference[1] or reference[2], reference[0])
