"""Functions to maximize. Each works with every solver."""
