"""How every kernel is compiled: serial, without the GIL, and cached on disk where the disk allows it."""

import logging
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

import numba
import numpy as np
from numba.core import event
from numba.core.caching import FunctionCache
from numba.core.sigutils import normalize_signature

Array = np.ndarray
Flag = bool | np.bool_  # Kernels pass np.bool_, since Numba compiles a callee afresh for each literal.
Function = TypeVar("Function", bound=Callable[..., object])

FAR = 1e300  # Stands for infinity, so that no sum or difference of costs is ever NaN.
U = np.uint64  # A signed index brings a wrap-around test, which stops the vectoriser.
signed: Callable[[Any], int] = np.int64  # type: ignore[assignment]

_FLAGS = {"contract", "nnan", "nsz"}


class _MendingCache(FunctionCache):
    """Numba's cache on disk, in which a damaged file only means compiling again."""

    def load_overload(self, signature: object, context: object) -> object:
        try:
            compiled = super().load_overload(signature, context)
        except Exception:  # A file that was cut short can fail to unpickle in any way.
            with suppress(OSError):
                self.flush()
            return None
        # Two processes that compile a kernel for different types at once may pick one file name for both.
        if compiled is None or compiled.signature.args != normalize_signature(signature)[0]:
            return None
        return compiled

    def save_overload(self, signature: object, compiled: object) -> None:
        # The disk may be full, or the damage past clearing. The kernel works all the same.
        with suppress(Exception):
            super().save_overload(signature, compiled)


def _compiled(function: Function, **options: Any) -> Function:
    options = {"nogil": True, "fastmath": _FLAGS, "error_model": "numpy", "no_cfunc_wrapper": True, **options}
    compiled = numba.njit(**options)(function)
    with suppress(RuntimeError):  # Neither the package's folder nor the user's cache can be written.
        compiled._cache = _MendingCache(function)  # what `cache=True` does, with our own class
    return compiled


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

    def on_start(self, happening: event.Event) -> None:
        function = getattr(happening.data["dispatcher"], "py_func", None)  # Users' own code passes through here too.
        if not self.given and str(getattr(function, "__module__", "")).startswith("warpwise."):
            self.given = True
            logging.getLogger("warpwise").warning("warpwise: compiling for this machine. Later runs start at once.")

    def on_end(self, happening: event.Event) -> None:
        pass


event.register("numba:compile", _Notice())
