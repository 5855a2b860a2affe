"""The learners. Configs name them by `_target_`, as they would a user's own."""
