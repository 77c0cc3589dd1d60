"""The one search for two clocks, at every length: seed a line, follow it through jumps, and measure it."""
