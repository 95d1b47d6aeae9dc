"""Finding and running a project's own tools, and the edits that they are to look at."""
