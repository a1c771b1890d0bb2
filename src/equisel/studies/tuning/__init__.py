"""The rule and the noise that do best by a deadline."""
