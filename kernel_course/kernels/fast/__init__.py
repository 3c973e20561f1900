"""Quicker ways to compute the same kernel values. No chapter depends on how they work."""
