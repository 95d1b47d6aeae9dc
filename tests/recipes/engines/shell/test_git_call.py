"""Taking a git command line apart."""

from recipes.engines.shell.git_call import GitCall
from tests.recipes.engines.shell.reading import commands


def test_global_options_are_told_from_the_subcommands():
    call = GitCall(commands("git -C a -C b -c Core.X=1 reset --har HEAD", "/work")[0])
    assert call.directory == "/work/a/b"
    assert call.config == {"core.x": "1"}
    assert call.subcommand == "reset"
    assert call.has("--hard")
    assert call.operands == ["HEAD"]


def test_pathspecs_include_and_exclude(folder):
    call = GitCall(commands("git add", folder)[0])
    entries = {"a.txt": "M", "src/x.py": "M", "src/deep/y.py": "M"}
    assert call.select(entries, ["src", ":!src/deep"], str(folder)) == {"src/x.py": "M"}
