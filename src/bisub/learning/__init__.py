"""Choosing features, sensors and labels."""

import lazy_loader

# Only the selectors need scikit-learn, which takes a second to import.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
