"""A game and a rule make a Chain; so does self-assembly."""
