"""Grids over parameters, rules and temperatures."""
