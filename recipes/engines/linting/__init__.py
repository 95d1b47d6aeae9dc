"""Finding what the agent's edits made the project's linters report."""
