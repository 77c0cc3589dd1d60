"""`align` and `sync`: prepare the features, propose maps, judge them, and answer. See docs/align-method.md."""
