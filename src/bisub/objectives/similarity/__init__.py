"""Objectives of the similarities among items and clients."""
