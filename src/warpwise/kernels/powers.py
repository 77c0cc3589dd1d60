"""Powers of two from a polynomial and a bit cast. Unlike the system's `exp`, they vectorise."""

import numpy as np

from warpwise.kernels.jit import inlined

LOG2_E = 1.4426950408889634
LN_2 = 0.6931471805599453


@inlined
def whole_power(k: float) -> float:
    """2 ** k for a whole k <= 1023, and 0 below -1022."""
    # Adding 2 ** 52 leaves the biased exponent in the low bits of the mantissa.
    bits = np.float64(max(k, -1023.0) + (2.0**52 + 1023.0)).view(np.uint64)
    return np.uint64(bits << np.uint64(52)).view(np.float64)


@inlined
def small_power(f: float) -> float:
    """2 ** f for |f| <= 1/2, to 3e-13: Taylor's series, grouped so that the groups do not wait for each other."""
    t = f * LN_2
    t2 = t * t
    t4 = t2 * t2
    low = (1.0 + t) + t2 * (1 / 2 + t * (1 / 6))
    middle = (1 / 24 + t * (1 / 120)) + t2 * (1 / 720 + t * (1 / 5040))
    high = (1 / 40320 + t * (1 / 362880)) + t2 * (1 / 3628800)
    return low + t4 * (middle + t4 * high)


@inlined
def exponent(v: float) -> float:
    """The whole part of the base-2 logarithm of a positive normal number."""
    biased = np.uint64(np.float64(v).view(np.uint64) >> np.uint64(52))
    return np.uint64(biased | np.uint64(0x4330000000000000)).view(np.float64) - (2.0**52 + 1023.0)


@inlined
def log(v: float) -> float:
    """The natural logarithm of a positive normal number, to 1e-9."""
    k = exponent(v * 1.4142135623730951)
    mantissa = v * whole_power(-k)
    t = (mantissa - 1.0) / (mantissa + 1.0)
    t2 = t * t
    return k * LN_2 + t * (2.0 + t2 * (2 / 3 + t2 * (2 / 5 + t2 * (2 / 7 + t2 * (2 / 9)))))


@inlined
def exp(v: float) -> float:
    """e ** v for v < 700. Below 1e-150 it gives 0, which keeps products clear of slow subnormal numbers."""
    power = max(v * LOG2_E, -1000.0)
    k = np.rint(power)
    return small_power(power - k) * whole_power(k) if k > -500.0 else 0.0
