"""Step 2: run a notebook with the lecturer's tests, within limits, and score it."""
