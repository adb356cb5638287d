"""Searches that end at a proved optimum."""
