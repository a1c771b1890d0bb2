"""The two sources, recomputed claim by claim. `reproduction.reproduce()` runs it all."""
