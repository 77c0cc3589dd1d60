"""The one exception that bad input raises."""


class WarpwiseError(ValueError):
    """Bad input. The message says what is wrong, where, and what to do.

    Examples
    --------
    >>> from warpwise import dtw
    >>> dtw([], [1, 2])
    Traceback (most recent call last):
    warpwise.core.errors.WarpwiseError: x is empty (shape (0,)). It needs at least one sample and one channel.
    """
