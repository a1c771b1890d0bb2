"""Adaptive play's stable conventions from bounds on its resistances, with no history listed."""
