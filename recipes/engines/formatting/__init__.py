"""Formatting what the agent wrote, with the project's own formatter."""
