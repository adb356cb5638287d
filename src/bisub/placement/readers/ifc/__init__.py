"""Building models in IFC."""
