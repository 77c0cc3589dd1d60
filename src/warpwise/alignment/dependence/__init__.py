"""`align`: the warp under which one series best explains the other, with its uncertainty."""
