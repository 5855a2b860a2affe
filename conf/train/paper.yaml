# @package _global_
# Algorithm 1. Every key is stated, so that no default of the fast recipe reaches it.
env:
  hard_budget: false
train:
  name: paper

  # What the paper states.
  updates: 4000
  batch: 32
  buffer: 100
  new_episodes: 1
  play_every: 1
  scenarios: train
  rows: minutes
  credit: day
  pay: minute
  meeting_bonus: 0.0
  gamma: 0.99
  td_lambda: 0.0
  action_gap: 0.0
  double_q: false
  target_every: 50
  explore: minute
  epsilon_start: 1.0
  epsilon_end: 0.05
  epsilon_steps: 5000 # from 1 to 0.05 in steps of 0.00019
  hyper_width: 0
  pick_every: 0
  log_every: 40

  # What it leaves open, here and under `algo`, tuned on validation.
  epsilon_per: minute # "each time step", which elsewhere in the paper is a minute
  reward_scale: 0.1
  optimiser: adam
  learning_rate: 0.003
  mixer_rate: 0.01
  warm_up: 500 # the first policies may wait for hours, at c_bound a minute
  cosine_decay: true
  square_decay: 0.95
  gradient_norm: 1.0
  agent_start: long_memory
  start_as_sum: true
  start_linear: false
  state_gain: 0.1
algo:
  hidden: 16
  mixer_width: 8
