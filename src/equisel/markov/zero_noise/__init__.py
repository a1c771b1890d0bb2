"""The limit of zero noise: stable states, resistances and the hierarchy of cycles."""
