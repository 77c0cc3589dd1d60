"""What an alignment is: the result that every method returns, its paths and its tables."""
