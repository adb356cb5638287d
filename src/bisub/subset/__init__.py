"""Picks representative rows of a table."""
