"""How every kernel is compiled: serial, without the GIL, and cached on disk where the disk allows it."""

import logging
from collections.abc import Callable
from typing import Any, TypeVar

import numba
import numpy as np
from numba.core import event

Array = np.ndarray
Flag = bool | np.bool_  # Kernels pass np.bool_, since Numba compiles a callee afresh for each literal.
Function = TypeVar("Function", bound=Callable[..., Any])

FAR = 1e300  # Stands for infinity, so that no sum or difference of costs is ever NaN.
U = np.uint64  # A signed index brings a wrap-around test, which stops the vectoriser.

_FLAGS = {"contract", "nnan", "nsz"}


def _compiled(function: Any, **options: Any) -> Any:
    options = {"nogil": True, "fastmath": _FLAGS, "error_model": "numpy", "no_cfunc_wrapper": True, **options}
    try:
        return numba.njit(cache=True, **options)(function)
    except RuntimeError:  # Neither the package's folder nor the user's cache can be written.
        return numba.njit(**options)(function)


def kernel(function: Function) -> Function:
    """Compile on first use."""
    return _compiled(function)


def lean(function: Function) -> Function:
    """A kernel that allocates nothing. Its slices then cost no reference counts."""
    return _compiled(function, _nrt=False)


def summing(function: Function) -> Function:
    """A lean kernel whose sums may be reordered into vector lanes."""
    return _compiled(function, _nrt=False, fastmath=_FLAGS | {"reassoc"})


def inlined(function: Function) -> Function:
    """A lean piece of a kernel. It is compiled into its callers, where constant arguments fold away."""
    return _compiled(function, _nrt=False, forceinline=True)


class _Notice(event.Listener):
    """Says once why the first call is slow. Numba sends no event for code that it finds in its cache."""

    given = False

    def on_start(self, happening: Any) -> None:
        if not self.given and happening.data["dispatcher"].py_func.__module__.startswith(__package__):
            self.given = True
            logging.getLogger("warpwise").warning("warpwise: compiling for this machine. Later runs start at once.")

    def on_end(self, happening: Any) -> None:
        pass


event.register("numba:compile", _Notice())
