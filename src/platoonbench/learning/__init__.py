"""What all learners share: their protocol and settings, the training loop, and policy files."""
