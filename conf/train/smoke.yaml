# @package _global_
# Seconds, on a few scenarios: it checks the plumbing and learns little.
env:
  train_scenarios: 3
  validation_scenarios: 3
  test_scenarios: 3
train:
  name: smoke
  updates: 20
  pick_every: 10
  log_every: 5
