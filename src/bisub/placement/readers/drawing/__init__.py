"""Reads walls, doors, windows and floor from the picture of a plan, with a small network."""
