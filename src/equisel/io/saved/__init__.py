"""Results and cost chains as JSON, and back. Opening one builds plain data and runs nothing."""
