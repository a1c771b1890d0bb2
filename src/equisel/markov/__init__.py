"""Markov chains and all that is computed from them. Knows no game."""
