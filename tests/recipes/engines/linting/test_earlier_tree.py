import pytest

from recipes.engines.linting import earlier_tree
from tests.support.toolchain import (
    make_edits,
)

pytestmark = pytest.mark.once


def test_the_copy_never_writes_into_the_project(stage):
    stage.commit({"app/a.py": "1", ".hidden/b.py": "1", "lib/c.py": "1", "lib/d.py": "1"})
    edits = make_edits(stage, {".hidden/b.py": "2", "lib/c.py": None, "app/new/e.py": "2"})
    make_edits(stage, {"app/target/CACHEDIR.TAG": "", "app/target/built.py": "3"})
    status = stage.git("diff")
    with earlier_tree.earlier_tree(str(stage.root), str(stage.root / "app"), edits) as top:
        listed = stage.run("find", "-L", top, "-name", "*.py", "-exec", "cat", "{}", "+").text
    assert listed == "1111" and stage.git("diff") == status
