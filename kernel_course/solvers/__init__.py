"""Each solver takes a problem that a machine has checked and stated, and returns its solution."""
