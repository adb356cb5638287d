"""Project files, and saved plans that are read back."""
