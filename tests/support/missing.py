"""What a test does when the machine lacks a tool that it needs."""

import os
import sys

import pytest


def unavailable(why):
    """In CI on Linux nothing may skip for want of a tool."""
    if os.environ.get("CI") and sys.platform == "linux":
        pytest.fail(why)
    pytest.skip(why)
