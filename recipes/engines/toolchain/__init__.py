"""Finding and running a project's own tools, and what formatting and linting share."""
