"""Splitting an argument list into options and operands."""

from recipes.engines.shell.arguments import Arguments


def test_clusters_values_and_the_separator():
    arguments = Arguments(["-rt", "dir", "a", "--mode=1", "-d=", "--", "-b"], "-t -d")
    assert arguments.options == [("-r", ""), ("-t", "dir"), ("--mode", "1"), ("-d", "=")]
    assert arguments.option_positions == [0, 0, 3, 4]
    assert arguments.operands == ["a", "-b"]
    assert arguments.separator == 1


def test_without_permuting_the_first_operand_ends_the_options():
    arguments = Arguments(["-n", "rm", "-r"], permute=False)
    assert arguments.options == [("-n", "")]
    assert arguments.operands == ["rm", "-r"]
