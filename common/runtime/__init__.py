"""What runs recipes: the dispatcher, the runner, the client's output format, pauses and the log."""
