"""One file for each way of aligning two series, and their result types."""
