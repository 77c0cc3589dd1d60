"""Two devices that ran at the same time: the line that takes one's samples to the other's, and how sure it is."""
