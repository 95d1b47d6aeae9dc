"""What compaction-notes needs: pinned notes, fitting text to a limit, and the summary archive."""
