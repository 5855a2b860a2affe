"""Trucks take turns at their best responses: `moves` in any model, and `waits` several times faster in the paper's."""
