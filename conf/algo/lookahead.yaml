# Our own learner: each hub plans for the trucks that it hears, with learned values for what lies beyond.
name: lookahead
_target_: platoonbench.algorithms.lookahead.settings.LookaheadSettings
presets:
  traffic=delayed:
    train: {batch: 32}
  env=yrd_300:
    train: {updates: 400, batch: 4, pick_every: 50, log_every: 50}
  env=yrd_1000:
    train: {updates: 300, batch: 12, search_noise: 0.15, search_rate: 0.05, pick_every: 50, log_every: 50}
  env=yrd_5000:
    train: {updates: 100, batch: 1, search_rate: 0.06}
  # A day of the joint plan takes some forty times as long.
  choices=speed,route,all:
    train: {scenarios: fresh, updates: 100, batch: 24, search_noise: 0.22, search_rate: 0.05, log_every: 25}
  env=yrd_300 choices=speed,route,all:
    train: {updates: 80, batch: 6, pick_every: 40, log_every: 40}
  env=yrd_1000 choices=speed,route,all:
    train: {updates: 80, batch: 2, search_rate: 0.03, pick_every: 20, log_every: 20}
  env=yrd_5000 choices=speed,route,all:
    train: {updates: 15, batch: 1, search_rate: 0.03, pick_every: 5, log_every: 15}
  train=smoke:
    train: {batch: 4}
