"""Named experiments, each run as `+sweep=NAME`."""
