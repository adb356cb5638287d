"""Algorithms. Each works on any objective that meets its preconditions."""
