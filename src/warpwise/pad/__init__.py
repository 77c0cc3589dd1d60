"""The signing pad: one page, served on loopback."""
