"""Finds the doorways of scans and robots' maps from their geometry."""
