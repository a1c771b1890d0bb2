"""What a game's payoffs say before any rule is chosen."""
