"""Turns the columns of a table into numbers."""
