"""The searches over λ and σ: their grid, their folds and their scores."""
