"""Shapes and sight on a grid of cells."""
