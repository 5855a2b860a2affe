"""Road files in each format, and the way from their links to edges between hubs."""
