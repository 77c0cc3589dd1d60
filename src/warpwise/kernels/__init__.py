"""Numba kernels: arrays in, arrays out, no checks, and no imports from the rest of the package."""
