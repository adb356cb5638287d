"""Choosing which sensors to keep, from their past readings."""
