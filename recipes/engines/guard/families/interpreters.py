"""Code given to an interpreter on its command line. Other families' rules judge what it does."""

from __future__ import annotations

from recipes.engines.shell.arguments import words
from recipes.engines.shell.interpreters import inline_code, invocation_of
from recipes.engines.shell.unknown import shown

TYPE_CHECKING = False
if TYPE_CHECKING:
    from recipes.engines.guard.judge import Judge
    from recipes.engines.guard.rules import Rule
    from recipes.engines.shell.command import Command

RULES: list[Rule] = []

#: Scripts that are programs in their own right, as in `php artisan migrate:fresh`.
_PROGRAMS = words("manage.py artisan console ace rails rake prisma setup.py yii phinx spark")
#: Code with none of these in it is not worth reading.
_SIGNS = words("""
    rmtree rm_ rm( rmsync rmdir rimraf .rm unlink remove emptydir truncate system popen subprocess
    exec eval spawn passthru capture ` drop delete destroy update flush terminate write
    put_contents %x qx 'w "w '> "> force move rename kill copy cp os.replace
""")


def check(command: Command, judge: Judge) -> None:
    invocation = invocation_of(command)
    if invocation is None:
        return
    if invocation.script.rpartition("/")[2] in _PROGRAMS:
        judge.run([invocation.script, *invocation.args], command)
        return
    if invocation.script.startswith("https://"):  # Deno fetches it by itself
        from recipes.engines.guard.families.downloads import RUN

        judge.report(RUN, command, shown(invocation.script.partition("?")[0].rpartition("@")[2]))
    code = inline_code(command, invocation)
    lowered = code.lower()
    if any(sign in lowered for sign in _SIGNS):
        from recipes.engines.guard.families.inline_code import judge_code

        judge_code(code, invocation.language, command, judge, invocation.args)
