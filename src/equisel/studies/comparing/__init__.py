"""Several rules on one game, side by side."""
