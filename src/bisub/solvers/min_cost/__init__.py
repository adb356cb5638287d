"""The least cost at which a target is reached."""
