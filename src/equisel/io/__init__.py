"""What users bring, and what they take away: files of games, chains and results."""
