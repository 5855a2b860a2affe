# @package _global_
# Few scenarios, since an optimum takes from 20 seconds to minutes.
env:
  name: yrd_1000
  trucks: 1000
  train_scenarios: 2
  validation_scenarios: 4
  test_scenarios: 6
train:
  scenarios: fresh
  batch: 2
  buffer: 64
  new_episodes: 1
  play_every: 4
  pick_every: 50
  log_every: 50
