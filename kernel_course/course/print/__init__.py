"""The printed book: LaTeX from the same pages, and the PDF."""
