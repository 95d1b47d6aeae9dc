"""What a test does when the machine lacks a tool that it needs."""

import pytest

from tests.support.suite import IN_LINUX_CI


def unavailable(why):
    """Skip the test; or fail it in CI on Linux, where nothing may skip for want of a tool."""
    if IN_LINUX_CI:
        pytest.fail(why)
    pytest.skip(why)
