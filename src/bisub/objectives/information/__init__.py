"""What features, sensors or labels tell about a target."""
