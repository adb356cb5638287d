"""Which items, of which type, for this budget, and how far from the best possible is that?"""

import lazy_loader

# Names load on first use, so that `bisub --help` starts without Numba. `__init__.pyi` lists them.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
