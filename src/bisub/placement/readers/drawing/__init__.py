"""Reads walls, doors, windows and floor from the picture of a plan."""

from .drawing import read_drawing
from .segmentation import Doubt, Segmentation

__all__ = ["Doubt", "Segmentation", "read_drawing"]
