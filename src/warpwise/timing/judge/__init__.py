"""The judge, which alone says what is reliable, where it is confirmed, and how far off the rest may be.

docs/internals/judge.md has the method. Evidence is in nats: units of the natural logarithm of a probability ratio.
"""
