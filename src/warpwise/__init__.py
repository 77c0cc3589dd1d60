"""Align, average, verify and search recordings of one thing made at different speeds.

The public names are listed in `__init__.pyi`. They load on first use, so importing the package does not load Numba.
"""

import lazy_loader

__version__ = "0.3.0"

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
__all__ = [name for name in __all__ if name not in ("estimators", "torch")]  # `import *` must do without extras.
