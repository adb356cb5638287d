"""Turns tables, matrices and benchmark files into a `Network`, with a note of each judgement."""
