"""A generator of floor plans, each with a label for every pixel."""
