"""The kinds of thing that users pass, for signatures and type checkers."""

from collections.abc import Hashable, Iterable, Mapping
from concurrent.futures import Executor
from os import PathLike
from typing import TYPE_CHECKING, Any, TypeAlias, Union

import numpy as np
from numpy.typing import ArrayLike

if TYPE_CHECKING:
    import pandas as pd
    from distributed import Client

    from warpwise.core.recording import Recording

Array: TypeAlias = np.ndarray
File: TypeAlias = str | PathLike[str]
Json: TypeAlias = dict[str, Any]  # what `--json` prints
Table: TypeAlias = dict[str, Array]  # columns by name

SeriesLike: TypeAlias = Union[ArrayLike, "pd.Series", "pd.DataFrame", "Recording"]
"""(time,) or (time, channels)."""
CollectionLike: TypeAlias = Iterable[SeriesLike] | Mapping[Hashable, SeriesLike]
"""A list or dict of series, or an array with one series along its first axis."""
ExecutorLike: TypeAlias = Union[Executor, "Client"]
