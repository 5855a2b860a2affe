# @package _global_
# Too large to solve: a proven bound stands in for the optimum.
env:
  name: yrd_5000
  trucks: 5000
  train_scenarios: 1
  validation_scenarios: 2
  test_scenarios: 5
train:
  scenarios: fresh
  solo_share: 0.2
  pay: departure
  updates: 100
  epsilon_steps: 40
  batch: 1
  buffer: 16
  new_episodes: 1
  play_every: 1
  search_rate: 0.06
