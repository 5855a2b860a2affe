# @package _global_
# Few scenarios, since an optimum takes from 20 seconds to minutes.
env:
  name: yrd_1000
  trucks: 1000
  train_scenarios: 1
  validation_scenarios: 4
  test_scenarios: 5
train:
  scenarios: fresh
  solo_share: 0.2
  pay: departure # in dense traffic later edges are shared anyway
  updates: 400
  batch: 2
  buffer: 64
  new_episodes: 1
  play_every: 4
  pick_every: 50
  log_every: 50
