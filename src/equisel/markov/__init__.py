"""Markov chains and all that is computed from them. Knows no game."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach(__name__, submodules=["schedules"])
