"""Matrices, metrics, neighbours and factorizations, which every objective shares."""
