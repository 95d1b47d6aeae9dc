"""What a command or a tool call does to files. It knows nothing of danger."""
