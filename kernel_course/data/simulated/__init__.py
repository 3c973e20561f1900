"""Simulated distributions, whose true risk and Bayes rule are known."""
