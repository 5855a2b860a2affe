# What the Q-learners share. An algo's config that has no `_target_` gets this too.
_target_: platoonbench.algorithms.q.settings.AlgoSettings
presets:
  choices=speed,route,all:
    train:
      scenarios: fresh
      updates: 1500
      buffer: 1500
      meeting_bonus: 1.0
      gamma: 0.98
      td_lambda: 0.2
      action_gap: 0.6
      epsilon_start: 0.5
      epsilon_end: 0.25 # a good move is rare, and must keep being tried
      mixer_rate: 0.05
      pick_every: 50
      log_every: 100
  train=edge:
    algo: &edge_algo {hidden: 64, mixer_width: 32}
    train: &edge
      credit: edge
      pay: route
      updates: 500
      gamma: 0.98
      td_lambda: 0.5
      target_every: 4
      solo_share: 0.45
      epsilon_steps: 150
      learning_rate: 0.002
      mixer_rate: 0.1
      hyper_width: 32
      start_linear: false
  # Larger fleets do worse when mixed whole. Their days are larger, so an update has fewer.
  env=yrd_300:
    algo: *edge_algo
    train:
      <<: *edge
      updates: 400
      batch: 4
      buffer: 256
      new_episodes: 1
      solo_share: 0.3
      pick_every: 50
      log_every: 50
  env=yrd_1000:
    algo: *edge_algo
    train:
      <<: *edge
      updates: 400
      batch: 2
      buffer: 64
      new_episodes: 1
      play_every: 4
      solo_share: 0.2
      pay: departure # in dense traffic later edges are shared anyway
      pick_every: 50
      log_every: 50
  env=yrd_5000:
    algo: *edge_algo
    train:
      <<: *edge
      updates: 100
      batch: 1
      buffer: 16
      new_episodes: 1
      play_every: 1
      solo_share: 0.2
      pay: departure
      epsilon_steps: 40
  train=smoke:
    train: {batch: 4, buffer: 16, new_episodes: 1, play_every: 4, epsilon_steps: 10}
