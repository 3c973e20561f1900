"""Step 1: find each student's notebook in an export, and who is in the class."""
