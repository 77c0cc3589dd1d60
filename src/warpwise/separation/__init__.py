"""One neutral shape, and the timing of each recording against it."""
