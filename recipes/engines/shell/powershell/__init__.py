"""Rewrites PowerShell as the bash line that would do the same, so that one guard judges both."""
