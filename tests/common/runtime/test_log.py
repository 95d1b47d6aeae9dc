import subprocess
import sys

from common import reply
from common.runtime import log
from hookbook import log_reader
from tests.support import made_up
from tests.support.log_lines import logged_lines, write_line
from tests.support.sandbox import ROOT

TOKEN = made_up.github_token()


def test_reasons_and_tracebacks_are_masked_and_capped():
    trace = f"Traceback {TOKEN}\n" + "frame\n" * 5000 + f"ValueError: {TOKEN}"
    entry = log.outcome("x", 0, reply.deny(f"{TOKEN} " * 500, rule="r"), trace)
    assert (entry["decision"], entry["rule"], len(entry["reason"])) == ("deny", "r", 500)
    assert len(entry["error"]) <= 4000 and TOKEN[:8] not in str(entry)
    assert entry["error"].endswith("ValueError: [masked GitHub token]")


def test_a_silent_call_reads_no_secret_file_and_compiles_no_pattern(stage):
    code = (
        f"import sys; sys.path.insert(0, {str(ROOT)!r}); from common import reply;"
        "from common.runtime import log;"
        "log.outcome('x', 0, reply.Reply());"
        "print({'re', 'common.known_secrets'} & {*sys.modules})"
    )
    assert stage.run(sys.executable, "-I", "-S", "-c", code).text == "set()\n"


def test_fifty_writers_lose_no_line_across_rotations(stage):
    code = (
        f"import sys; sys.path.insert(0, {str(ROOT)!r}); from common import events\n"
        "from common.runtime import log\n"
        "log.ROTATE_BYTES = 300_000; sys.stdin.read()\n"
        "for n in range(20): log.write(events.Event({}), '', {'n': [sys.argv[1], n], "
        "'pad': 'x' * 1000})"
    )
    argv = [sys.executable, "-I", "-S", "-c", code]
    writers = [subprocess.Popen([*argv, str(n)], stdin=subprocess.PIPE) for n in range(50)]
    for writer in writers:
        writer.stdin.close()
    assert [writer.wait() for writer in writers] == [0] * 50
    assert len({tuple(line["n"]) for line in logged_lines()}) == 1000 and len(log.files()) > 2


def test_old_files_go_and_a_follower_misses_nothing(stage, monkeypatch):
    monkeypatch.setattr(log, "ROTATE_BYTES", 500)
    reader = log_reader.LogReader()
    seen = []
    for number in range(60):
        write_line(stage, n=number)
        seen += [line.raw["n"] for line in reader.lines()] if number % 5 == 4 else []
    assert seen == list(range(60))
    assert len(log.files()) <= log.KEEP_FILES + 1 and logged_lines()[0]["n"] > 0
