"""Agents ranked from their matches, by alpha-rank."""
