"""Road files in each format."""
