"""`align` and `sync`: prepare features, propose maps, judge them, and answer. See docs/internals/align-and-sync.md."""
