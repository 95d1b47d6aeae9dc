"""Shell text to resolved commands. Knows nothing of danger, and runs none of them."""
