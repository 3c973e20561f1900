"""Step 4: a page of feedback for each student, and the written answers for the lecturer."""
