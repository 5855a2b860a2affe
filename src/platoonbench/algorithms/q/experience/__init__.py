"""Days as a Q-learner plays, credits and replays them."""
