"""What scripts/generate runs. A generator's `files()` returns {path from the root: text}."""
