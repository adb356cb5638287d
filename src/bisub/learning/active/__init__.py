"""Active learning: choosing the rows that are most worth labelling next."""
