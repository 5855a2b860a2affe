# @package _global_
env:
  name: yrd_300
  trucks: 300
  train_scenarios: 30
  validation_scenarios: 30
  test_scenarios: 30
# Larger days, so fewer of them in an update.
train:
  scenarios: fresh
  updates: 400
  solo_share: 0.3
  batch: 4
  buffer: 256
  new_episodes: 1
  pick_every: 50
  log_every: 50
