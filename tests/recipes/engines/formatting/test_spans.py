import pytest

from recipes.engines.formatting.spans import differs_only_in


@pytest.mark.parametrize(
    ("output", "inside"),
    [(b"a\nX\nY\nc\n", True), (b"a\nc\n", True), (b"a\nb\n c\n", False), (b"\na\nb\nc\n", False)],
)
def test_differs_only_in(output, inside):
    assert differs_only_in([(1, 2)], b"a\nb\nc\n", output) == inside
