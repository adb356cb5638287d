"""Draws labelled floor plans, and trains the network that reads drawings on them."""
