from recipes.engines.toolchain.file_edit import FileEdit


def test_a_rewrite_of_a_very_long_file_is_compared_quickly_and_rightly():
    before = [b"%d\n" % number for number in range(40_000)]
    after = [b"x" + line if number % 2 else line for number, line in enumerate(before)]
    assert FileEdit("a", lambda: b"".join(before), b"".join(after)).written_lines == set(
        range(1, 40_000, 2)
    )
