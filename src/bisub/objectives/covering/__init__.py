"""Coverage of targets by sets."""
