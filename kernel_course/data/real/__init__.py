"""Real data sets: a loader for each, whose docstring gives its source and its terms."""
