"""The one exception that bad input raises."""


class WarpwiseError(ValueError):
    """Bad input. The message says what is wrong, where, and what to do."""
