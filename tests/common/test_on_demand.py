import inspect

import pytest

from recipes.engines.effects.programs import FUNCTIONS
from recipes.engines.shell.wrappers.registry import UNWRAPPERS


@pytest.mark.parametrize(
    ("table", "result"), [(FUNCTIONS, "list[Effect]"), (UNWRAPPERS, "list[Wrapped]")]
)
def test_each_reference_names_a_function_of_the_right_type(table, result):
    """mypy cannot check a reference."""
    for name in table.references:
        signature = inspect.signature(table[name])
        assert [one.annotation for one in signature.parameters.values()] == ["Command"], name
        assert signature.return_annotation == result, name
