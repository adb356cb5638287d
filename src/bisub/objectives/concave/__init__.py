"""Sums of a concave curve of each column's total."""
