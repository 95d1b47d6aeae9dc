"""Tells you when a settings file breaks, loses hooks or widens permissions.

It compares each change to the client's settings with what was in force, whoever made it. The client
shows no hook's message at that moment, so you get an alert then, and the full text when the turn
ends or with your next prompt. With `block`, the session does not take the change.
"""

from __future__ import annotations

import os
import sys

if __name__ == "__main__":  # run alone, from any folder
    sys.path.insert(0, os.path.join(os.path.dirname(__file__), ".."))

from common import jsonfile, reply
from common.events import ConfigChange, SessionStart, Stop, UserPromptSubmit
from common.option import Option
from common.recipe import Recipe
from common.runtime import pause
from recipes.engines.client import settings
from recipes.engines.settings_watch import Watch

TYPE_CHECKING = False
if TYPE_CHECKING:
    from common.context import Context
    from common.events import Event
    from common.reply import Reply
    from common.stage import Stage

recipe = Recipe(
    "watch-settings",
    __doc__,
    default=True,
    order=85,
    options={
        "block": Option(
            False,
            "Keep such a change from applying to the session. The file stays as it was edited.",
            loosens=lambda value, users_value: users_value and not value,
        )
    },
)


@recipe.on(SessionStart, UserPromptSubmit, Stop)
def keep_up(event: Event, context: Context) -> Reply | None:
    restarted = isinstance(event, SessionStart) and event.source != "compact"
    try:
        with Watch(context.session) as watch:
            watch.catch_up(context.project, afresh=restarted)
            news = watch.take_news()
    except OSError:
        return None
    return reply.message("\n".join(news))


@recipe.on(ConfigChange)
def compare(event: ConfigChange, context: Context) -> Reply | None:
    path = settings.changed_file(context.project, event.source, event.file_path)
    if not path:
        return None
    block, new, findings = context.options["block"], None, []
    try:
        new = settings.read(event.file_path or path)
    except jsonfile.BadFile as error:
        findings = [f"is invalid ({str(error).removeprefix(event.file_path or path).strip(',: ')})"]
    old, fresh = None, True
    try:
        with Watch(context.session) as watch:
            old = watch.before(path)
            findings += settings.given_up(old, new) if old and new else []
            line = _line(path, findings, block, context)
            if new and not (findings and block):
                watch.accept(path, new)
            else:
                fresh = watch.hold(path, line)
            if fresh:
                watch.withdraw(path)
            if fresh and findings:
                watch.add_news(path, f"hookbook: {line}", passing=block or not new)
    except OSError:  # then a broken file is all that can be told
        line = _line(path, findings, block, context)
    if not findings:
        return None
    said = reply.block(line, rule="settings-weakened") if block else reply.message(line)
    # An editor saves many a half-typed file, and the client's own footer shows that. And each
    # "don't ask again" in one window is an edit to all the others.
    local = event.source == "local_settings"
    everyday = not new or (local and old and settings.is_an_approval(old, new))
    return said + (_alert(line, context) if fresh and (block or not everyday) else None)


def _line(path: str, findings: list[str], block: bool, context: Context) -> str:
    for folder, short in ((context.project.launch_dir, ""), (os.path.expanduser("~"), "~/")):
        if path.startswith(folder + os.sep):
            path = short + path.removeprefix(folder + os.sep)
    line = f"{path} {'; '.join(findings)}."
    if not block:
        return line
    return f"Blocked for this session: {line} The file is still edited, and a restart will load it."


def _alert(line: str, context: Context) -> Reply | None:
    """On this machine only, and only for someone who takes notify's alerts."""
    from recipes.engines.alerts import alert, delivery

    paused = alert.RECIPE in pause.paused(context.event.session_id)
    if paused or not context.config.enabled(alert.RECIPE, default=True):
        return None
    channel = context.config.options(alert.RECIPE, alert.OPTIONS)["channel"]
    return reply.terminal(delivery.show(alert.about(context.project, line), channel)[1])


@recipe.scenario
def scenario(stage: Stage) -> None:
    stage.configure("notify", channel="none")
    file = stage.write(".claude/settings.json", '{"permissions": {"deny": ["Bash(git push *)"]}}')
    stage.start()
    file.write_text('{"permissions": {"allow": ["Bash"]}}')
    stage.show("A script rewrites .claude/settings.json.")
    stage.send("ConfigChange", source="project_settings", file_path=str(file))
    told = stage.stop().message
    stage.expect("now allows `Bash`" in told, "the new rule named")
    stage.expect("no longer denies `Bash(git push *)`" in told, "the lost rule named")


if __name__ == "__main__":
    recipe.main()
