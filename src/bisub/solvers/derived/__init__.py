"""General methods that applications build on `maximize` and `cheapest`."""
