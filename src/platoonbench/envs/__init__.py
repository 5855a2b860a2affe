"""Scenario sets, and the environments that learners step through."""
