"""Crossing, in one draw, the few states that play flickers among."""
