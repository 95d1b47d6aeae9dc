import pytest

from hookbook import catalog
from hookbook.copying import bundle, import_check

TREE = {
    "common/__init__.py": b"",
    "common/text.py": b"import os\nif TYPE_CHECKING:\n    Hint = str\ndef clip(): inner = 1\n",
    "common/anything.py": b"from os import *\n",
    "recipes/__init__.py": b"",
    "recipes/_lib/rules.py": b"LIMIT = 1\n",
}


def check(source):
    files = {**TREE, "recipes/mine.py": source.encode()}
    return [found.text for found in import_check.check(files, ["recipes/mine.py"])]


@pytest.mark.parametrize(
    "source, line, missing",
    [
        ("import common.gone", 1, "common.gone"),
        ("from common.gone import x", 1, "common.gone"),
        ("from common.gone import *", 1, "common.gone"),
        ("from common import gone", 1, "common.gone"),
        ("def handle():\n    from common.text import gone", 2, "common.text.gone"),
        ("from common import text\ndef handle():\n    text.gone().x", 3, "common.text.gone"),
        ("import common.text\nf = lambda: common.text.gone", 2, "common.text.gone"),
        ("import common.text as t\nt.gone", 2, "common.text.gone"),
        ("from common.text import inner", 1, "common.text.inner"),
        ("from common.text import Hint", 1, "common.text.Hint"),
        ("from ._lib.rules import GONE", 1, "recipes._lib.rules.GONE"),
        ("if TYPE_CHECKING:\n    pass\nelse:\n    import common.gone", 4, "common.gone"),
        ("try:\n    import common.gone\nexcept ModuleNotFoundError:\n    pass", 2, "common.gone"),
    ],
)
def test_a_missing_name_is_found(source, line, missing):
    [text] = check(source)
    assert text.startswith(f"recipes/mine.py, line {line}, needs {missing}, ")


@pytest.mark.parametrize(
    "source",
    [
        "from common.text import clip, os\nclip.anything",
        "from common import text\ntext.__file__\ntext.added = 1",
        "from common.anything import getcwd",
        "from recipes._lib import rules\nrules.LIMIT",
        "import a_third_party_package",
        "if TYPE_CHECKING:\n    from common.gone import X",
        "import typing\nif typing.TYPE_CHECKING:\n    from common.gone import X",
        "from common import text\ndef handle(x: text.Gone) -> text.Gone: pass",
        "from common import text\ndef handle(text):\n    return text.upper()",
        "from common import text\nwords = [text.upper() for text in 'ab']",
        "try:\n    import common.gone\nexcept ImportError:\n    pass",
    ],
)
def test_what_cannot_break_a_hook_is_accepted(source):
    assert check(source) == []


def test_an_edited_module_is_blamed_for_what_other_files_need_from_it():
    files = {**TREE, "recipes/theirs.py": b"def handle():\n    from common.text import count\n"}
    [found] = import_check.check(files, ["common/text.py"])
    assert found.path == "common/text.py"
    assert found.text == "common/text.py lacks count, which recipes/theirs.py, line 2, needs"


def test_a_syntax_error_is_named():
    [text] = check("\ndef (")
    assert text.startswith("recipes/mine.py, line 2, does not load: SyntaxError")


@pytest.mark.once
def test_nothing_is_found_in_hookbooks_own_files():
    files = bundle.collect(catalog.names(), [], {}).files
    assert import_check.check(files, [path for path in files if path.endswith(".py")]) == []
