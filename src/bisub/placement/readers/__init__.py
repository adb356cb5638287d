"""One small reader a format, all ending in a `FloorPlan`."""
