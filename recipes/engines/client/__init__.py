"""The client's own files: the transcript, the settings and the env file."""
