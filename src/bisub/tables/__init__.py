"""Reading and writing the files that several commands share."""
