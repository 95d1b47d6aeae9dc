"""Asks the real shell whether text that our parser refuses is wrong. The shell runs none of it."""

from __future__ import annotations

import os

from common import process
from recipes.engines.shell.unknown import replace_unknown

TYPE_CHECKING = False
if TYPE_CHECKING:
    from recipes.engines.shell.syntax import ShellError

#: Their options to parse standard input and no more, with no startup file.
_PARSE_ONLY = {"bash": ["-n", "-O", "extglob"], "zsh": ["-n", "-f"]}
#: Text that is nested in a line with one of these words may be in another language.
_OTHER_SHELLS = frozenset(["fish", "zsh", "ksh", "mksh", "pwsh", "powershell", "cmd"])
_SECONDS = 2.0


def is_real_syntax_error(error: ShellError, line: str, environment: dict[str, str]) -> bool:
    """Whether bash refuses the text too, and so does zsh if that is the user's shell.

    `line` is the whole command line. False when no shell can be asked.
    """
    programs = {os.path.basename(word) for word in line.split()}
    if not error.text or (error.text != line and programs & _OTHER_SHELLS):
        return False
    shells = ["bash"]
    if "zsh" in environment.get("CLAUDE_CODE_SHELL", "") + environment.get("SHELL", ""):
        shells.append("zsh")
    text = replace_unknown(error.text, "x")
    return all(_refuses(shell, text, environment.get("PATH")) for shell in shells)


def _refuses(shell: str, text: str, search_path: str | None) -> bool:
    program = process.which(shell, search_path)
    if program is None:
        return False
    try:
        result = process.run(
            [program, *_PARSE_ONLY[shell]],
            timeout=_SECONDS,
            env={},
            stdin=text.encode(errors="replace"),
        )
    except OSError:
        return False
    return bool(result.code) and bool(result.stderr)
