"""What `align` and `sync` answer with: times, words and tables, and the network of devices."""
