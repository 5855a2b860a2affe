"""The published policies, which `load_policy` finds by name."""
