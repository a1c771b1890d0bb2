"""Self-assembly of identical atoms into copies of a tree."""
