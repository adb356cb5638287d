"""Algorithms that improve a set by dropping and adding picks."""
