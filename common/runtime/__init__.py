"""What runs recipes: the dispatcher, the runner, the client's wire forms, pauses and the log."""
