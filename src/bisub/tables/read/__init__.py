"""Reads a table from any file, folder or frame, and notes what it leaves out."""
