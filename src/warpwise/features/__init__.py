"""Preparing a recording once, whatever it is, for comparison in time with another."""
