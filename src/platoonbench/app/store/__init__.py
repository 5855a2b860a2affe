"""Run folders, their identities, and W&B."""
