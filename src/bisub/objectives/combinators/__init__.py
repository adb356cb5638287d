"""Objectives made of other objectives. Each keeps its parts' abilities."""
