"""What only makes SMO quicker on large problems. No chapter depends on how it works."""
