"""Indoor maps in GeoJSON and IMDF."""
