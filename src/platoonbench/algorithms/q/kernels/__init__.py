"""Compiled forms of the Q-learner's costly operations."""
