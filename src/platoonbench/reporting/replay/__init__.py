"""One day under two methods, to watch: a page, a time-space diagram and a GIF."""
