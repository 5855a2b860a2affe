"""Scores and the statistics that compare them."""
