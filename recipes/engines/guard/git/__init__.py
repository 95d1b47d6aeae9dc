"""The rules about git, judged by what the repository holds."""
