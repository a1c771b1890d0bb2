"""How the stable states change with a parameter."""
