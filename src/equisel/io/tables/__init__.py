"""Delimited text: its cells, and the matrices, games and match results that they hold."""
