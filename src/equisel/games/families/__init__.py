"""The built-in games, one family a file."""
