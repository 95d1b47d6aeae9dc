"""The record: what changed since a moment, who changed it, and what the files held before.

A recipe calls `tracking.track(recipe)` once, and asks `queries` in its handlers.
docs/architecture.md has a map of the other modules.
"""
