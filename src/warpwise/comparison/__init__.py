"""Whether groups of trials differ in shape or in timing, and where."""
