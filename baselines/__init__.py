"""Methods that need no training. Configs name them by `_target_`, as they would a user's own."""
