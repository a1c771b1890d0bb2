"""Mean-field dynamics with foresight: which equilibria it selects, and which it stabilises."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
