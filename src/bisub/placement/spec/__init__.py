"""What the user asks for: types of sensor, zones, corrections and floors."""
