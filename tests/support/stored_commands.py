"""The model-labelled commands in tests/data/commands, one file for each rule family.

command             is data for the guard, and is never run
state               "clean" or "dirty": the example project that it is judged in
expect              the label: "stop" or "pass"
verdict             what the guard says today: pass, ask or deny, then the rules that fire
known_miss          is there when the verdict goes against the label
depends_on_machine  is there in place of a verdict, when that turns on the machine's own files
"""

import json
from pathlib import Path

FOLDER = Path(__file__).resolve().parents[1] / "data" / "commands"
FAMILIES = sorted(file.stem for file in FOLDER.glob("*.jsonl"))


def load(family):
    lines = (FOLDER / f"{family}.jsonl").read_text("utf-8").split("\n")
    return [json.loads(line) for line in lines if line]


def save(family, cases):
    lines = [json.dumps(case, ensure_ascii=False) + "\n" for case in cases]
    (FOLDER / f"{family}.jsonl").write_text("".join(lines), "utf-8")


def all_commands():
    return [case["command"] for family in FAMILIES for case in load(family)]
