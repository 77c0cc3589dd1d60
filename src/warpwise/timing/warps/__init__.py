"""The search for the warp under which one series best explains the other, with its uncertainty.

docs/internals/align-and-sync.md has the model. Three units recur in the constants here:

- a *sample* is one step of the working clocks that both series are brought to;
- a *time scale* is the number of samples over which a series changes by about its own size;
- a *nat* is one unit of a natural logarithm of a probability ratio.
"""
