"""Learners, and the policies that they produce."""
