"""The rules about deleting, overwriting and moving files, as a policy over effects."""
