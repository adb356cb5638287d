"""Sensor placement: a floor plan in, a mixed plan of sensors out."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
