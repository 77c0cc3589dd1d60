"""What DTW's costs and steps are called, the defaults first. The command lists them without loading a kernel."""

COSTS = ("sqeuclidean", "euclidean", "cityblock", "cosine")  # as in SciPy
STEPS = ("symmetric1", "symmetric2", "symmetricP05", "symmetricP1", "symmetricP2", "typeIb")  # as in dtw-python
