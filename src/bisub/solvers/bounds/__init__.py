"""Proofs of how much any feasible set can be worth."""
