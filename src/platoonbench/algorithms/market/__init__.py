"""Journeys as paths in a graph, and prices that make trucks agree on them. The optimum and `lookahead` share it."""
