"""Feature selection: choosing the columns that best predict one or more targets."""
