"""The command line: configs, tasks, run folders and W&B."""
