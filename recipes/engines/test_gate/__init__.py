"""The test gate: running a project's tests, what is remembered of them, and signs of cheating."""
