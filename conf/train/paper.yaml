# @package _global_
# Algorithm 1 as printed, with QMIX's values where the paper gives none.
env:
  hard_budget: false
train:
  name: paper
  updates: 4000
  batch: 32
  buffer: 100
  new_episodes: 1
  play_every: 1
  scenarios: train
  rows: minutes
  credit: day
  pay: minute
  reward_scale: 1.0
  gamma: 0.99
  td_lambda: 0.0
  action_gap: 0.0
  double_q: false
  target_every: 50
  explore: minute
  epsilon_start: 1.0
  epsilon_end: 0.05
  epsilon_steps: 5000 # from 1 to 0.05 in steps of 0.00019
  optimiser: rmsprop
  learning_rate: 0.0005
  mixer_rate: 1.0
  cosine_decay: false
  hyper_width: 0
  start_as_sum: false
  pick_every: 0
  log_every: 40
