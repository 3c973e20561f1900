"""What several machines share: the function f + b, the duals, and the vote among classes."""
