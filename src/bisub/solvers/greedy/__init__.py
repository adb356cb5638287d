"""Algorithms that build a set one pick at a time."""
