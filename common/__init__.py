"""What a recipe's author uses: events, replies, config, state, git and child processes."""
