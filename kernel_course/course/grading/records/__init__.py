"""Step 3: keep the results, join them to the roster and the marks, and write the sheets."""
