import pytest

from recipes.engines.toolchain.scratch_tree import scratch_tree
from tests.support.toolchain import (
    make_edits,
)

pytestmark = pytest.mark.once


def test_the_copy_never_writes_into_the_project(stage):
    stage.commit({"app/a.py": "1", ".hidden/b.py": "1", "lib/c.py": "1", "lib/d.py": "1"})
    edits = make_edits(stage, {".hidden/b.py": "2", "lib/c.py": None, "app/new/e.py": "2"})
    make_edits(stage, {"app/target/CACHEDIR.TAG": "", "app/target/built.py": "3"})
    status = stage.git("diff")
    earlier = {edit.path: edit.before for edit in edits}
    with scratch_tree(str(stage.root), earlier, str(stage.root / "app")) as top:
        listed = stage.run("find", "-L", top, "-name", "*.py", "-exec", "cat", "{}", "+").text
    assert listed == "1111" and stage.git("diff") == status
