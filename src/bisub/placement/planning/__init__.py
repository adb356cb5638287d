"""A job as options, weights and constraints, and the searches that are run on it."""
