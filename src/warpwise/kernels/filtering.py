"""A filter's output at any times, for thinning long recordings without a copy of them."""

import numpy as np

from warpwise.kernels.jit import Array, kernel

TABLED = 256  # values of a filter's shape for each of its steps


@kernel
def filter_at(values: Array, missing: Array, times: Array, step: float, shape: Array, out: Array) -> None:
    """`out` is (3, times, channels): the filtered values, the filtered squares of their changes, and the share seen.

    `shape` is the filter from its middle outwards, ending in two zeros. `missing` has no rows if nothing is.
    """
    count, channels = values.shape
    reach, gaps = step * (len(shape) - 2) / TABLED, len(missing) > 0
    weights = np.empty(int(2 * reach) + 2)
    for k in range(len(times)):
        time = min(max(times[k], 0.0), count - 1.0)
        first, stop = max(int(np.ceil(time - reach)), 0), min(int(time + reach) + 1, count)
        whole = 0.0
        for i in range(first, stop):
            place = abs(i - time) * (TABLED / step)
            below = int(place)
            weights[i - first] = shape[below] + (place - below) * (shape[below + 1] - shape[below])
            whole += weights[i - first]
        for c in range(channels):
            total = squares = seen = 0.0
            for i in range(first, stop):
                before = max(i - 1, 0)
                if not (gaps and missing[i, c]):
                    seen += weights[i - first]
                    total += weights[i - first] * values[i, c]
                    if not (gaps and missing[before, c]):
                        squares += weights[i - first] * (values[i, c] - values[before, c]) ** 2
            out[0, k, c] = total / seen if seen > 0 else 0.0
            out[1, k, c] = squares / seen if seen > 0 else 0.0
            out[2, k, c] = seen / whole if whole > 0 else 0.0
