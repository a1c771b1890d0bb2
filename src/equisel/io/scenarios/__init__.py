"""Scenario files: any built-in game or chain, described in TOML."""
