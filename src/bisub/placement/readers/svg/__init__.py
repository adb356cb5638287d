"""Drawings in SVG: by their named groups, or else as pictures."""
