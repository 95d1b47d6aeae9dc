"""The commands that Task would run. Real Task referees where it is installed."""

import pytest

TASKFILE = """
version: '3'
includes:
  db: {taskfile: ./db, dir: db}
vars:
  NAME: '{{.NAME | default "shop"}}'
env:
  SHARED: shared  # a comment
tasks:
  default: probe default $SHARED
  "app:reset":
    aliases: [r]
    deps: [default]
    cmds:
    - defer: probe last
    - task: stop
      vars: {WHAT: "{{.NAME}}"}
    - |
      # a comment
      probe a {{.CLI_ARGS}}
      probe b{{if eq .NAME "x"}} extra{{end}}
    - cmd: >-
        probe folded
        line
  stop:
    cmd: probe stop {{.WHAT}}
  each:
    cmds:
      - for: [a, b]
        cmd: probe {{.ITEM}}
  asked:
    prompt: Sure?
    cmds: [probe asked]
  guarded:
    preconditions:
      - sh: test -n "$SURE"
        msg: Set SURE
    cmds:
      - probe guarded
"""


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("task", ["default shared"]),
        ("task r", ["default shared", "stop shop", "a", "b", "folded line", "last"]),
        (
            "task app:reset NAME=x -- -v",
            ["default shared", "stop x", "a -v", "b extra", "folded line", "last"],
        ),
        ("task each db:drop", ["a", "b", "drop shop"]),
        ("task asked", []),
        ("task -y asked", ["asked"]),
        ("task guarded", []),
        ("SURE=1 task guarded", ["guarded"]),
        ("task --dry r", []),
    ],
)
def test_tasks(scripts, line, expected):
    included = "version: '3'\ntasks:\n  drop:\n    - probe drop {{.NAME}}\n"
    scripts.write({"Taskfile.yml": TASKFILE, "db/Taskfile.yml": included})
    scripts.check(line, expected, "go-task")


def test_a_command_has_its_line_and_its_folder(scripts):
    scripts.write(
        {"Taskfile.yml": "tasks:\n  a:\n    dir: web\n    cmd: |\n      :\n      probe\n"}
    )
    (command,) = scripts.probe_commands("task a")
    assert (command.location.line, command.cwd) == (6, f"{scripts.root}/web")
