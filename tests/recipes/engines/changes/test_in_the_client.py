"""Checkpoints and undo in the real client."""

import json

from tests.recipes.engines.changes.session import tree
from tests.support.client import Client
from tests.support.harness import tool


def test_shell_accidents_are_undone_by_slash_command(stage, client):
    stage.only("checkpoints")
    stage.commit({"src/app.py": "a\n", "lib.py": "l\n", ".gitignore": ".env\n"})
    stage.write("src/app.py", "an hour of work\n").chmod(0o755)
    stage.write("lib.py", "more work\n")
    stage.write("notes/todo.txt", "untracked\n")
    stage.write(".env", "PORT=1\n").chmod(0o600)
    before, seen = tree(stage.root), []

    def person_saves(request):
        stage.write("lib.py", "saved while the model thought\n")
        before["lib.py"] = tree(stage.root)["lib.py"]
        return tool("Bash", command="git reset --hard && git clean -fdx")

    def look():
        seen.append(tree(stage.root))

    undo = "/hookbook:undo --yes"
    run = client.run(
        tool("Bash", command="rm -rf src notes"),
        person_saves,
        "Tidied.",
        "Noted.",
        prompts=["Tidy up.", "/hookbook:checkpoints", "/hookbook:undo", look, undo, undo, "Go on."],
    )
    assert ".env" not in seen[0], "a preview must change nothing"
    assert tree(stage.root) == before
    shown = json.dumps([event for event in run.events if event["type"] == "result"])
    assert "Tidy up." in shown and "recreate  .env" in shown
    assert len(run.bodies()) == 4 and run.model_saw("The user ran `hookbook undo`")


def test_a_turn_is_shown_and_taken_back_around_the_persons_edits(stage, client):
    stage.only("checkpoints")
    stage.commit({"app.txt": "".join(f"line {letter}\n" for letter in "abcdefghij")})

    def person_edits(letter):
        stage.write("app.txt", stage.read("app.txt").replace(f"line {letter}", "mine"))

    def between_calls(request):
        person_edits("e")
        return tool("Agent", description="Help", prompt="HELPER", run_in_background=False)

    person_edits("a")
    run = client.run(
        tool("Bash", command="sed -i 's/line c/first/' app.txt"),
        between_calls,
        "Done.",
        lanes={"HELPER": [tool("Bash", command="sed -i 's/line g/second/' app.txt"), "Ok."]},
        prompts=["Go.", lambda: person_edits("j"), "/hookbook:diff", "/hookbook:undo --turn --yes"],
    )
    shown = json.dumps([event for event in run.events if event["type"] == "result"])
    assert "+first" in shown and "+second" in shown and "+mine" not in shown
    text = stage.read("app.txt")
    assert text.count("mine") == 3 and "line c" in text and "line g" in text


def test_a_save_at_the_permission_prompt_stays_and_a_subagent_is_undone(stage, client):
    stage.only("checkpoints")
    decision = {"hookEventName": "PermissionRequest", "decision": {"behavior": "allow"}}
    answer = json.dumps({"hookSpecificOutput": decision})
    save = "echo mine > mine; echo saved >> README.md"
    person = {"type": "command", "command": f"sleep 1; {save}; sleep 1; echo '{answer}'"}
    helper = tool("Agent", description="Help", prompt="HELPER", run_in_background=False)
    run = client.run(
        tool("Bash", command="touch made && git checkout ."),
        helper,
        "Done.",
        lanes={"HELPER": [tool("Write", file_path=str(stage.root / "helped"), content="x"), "Ok."]},
        allow="Agent,Write",
        settings={"hooks": {"PermissionRequest": [{"hooks": [person]}]}},
    )
    assert set(tree(stage.root)) == {"README.md", "mine", "made", "helped"}
    assert "saved" not in stage.read("README.md") and run.model_saw("uncommitted work in README.md")
    listed = json.loads(stage.cli("checkpoints", "--json").stdout)
    assert stage.cli("undo", "--yes", listed[-1]["id"]).returncode == 0
    assert set(tree(stage.root)) == {"README.md", "mine"} and "saved" in stage.read("README.md")


def test_a_copy_works_for_a_teammate_without_the_plugin(stage, client_binary):
    assert stage.cli("copy", "checkpoints").returncode == 0
    stage.commit()
    stage.write("notes.txt", "mine\n")
    Client(client_binary, stage).run(tool("Bash", command="rm *.txt"), "Done.")
    assert not (stage.root / "notes.txt").exists()
    copied = stage.root / ".claude/hooks/hookbook/scripts/hookbook"
    assert stage.cli("undo", "--yes", program=copied).returncode == 0
    assert stage.read("notes.txt") == "mine\n"


def test_what_a_skills_inline_commands_overwrite_is_undone(stage, client):
    stage.only("checkpoints")
    header = "---\ndescription: Reset\nallowed-tools: Bash\n---\n"
    for name, text in {"reset": "!`cp README.md a` !`rm b`", "fail": "!`rm a; exit 1`"}.items():
        stage.write(f".claude/skills/{name}/SKILL.md", header + text + "\n")
    stage.commit()
    undo = "/hookbook:undo --yes"
    seen = []

    def person_saves(request=None):
        for name in "ab":
            stage.write(name, f"mine {len(seen)}\n")
        return tool("Skill", skill="reset")

    def look():
        files = [stage.root / name for name in "ab"]
        seen.append([file.exists() and file.read_text().startswith("mine") for file in files])

    by_model = ["Use the skill.", look, undo, look]
    by_person = [person_saves, "/reset", look, undo, look, "/fail", look, undo, look]
    client.run(person_saves, "Done.", "Done.", prompts=by_model + by_person)
    gone = [False, False]
    back = [True, True]
    assert seen == [gone, back, gone, back, [False, True], back]
