# Our own learner: each hub plans its departures, with learned values for what lies beyond it.
name: lookahead
_target_: platoonbench.algorithms.lookahead.settings.LookaheadSettings
presets:
  env=yrd_300:
    train: {updates: 400, batch: 4, pick_every: 50, log_every: 50}
  env=yrd_1000:
    train: {updates: 400, batch: 2, pick_every: 50, log_every: 50}
  env=yrd_5000:
    train: {updates: 100, batch: 1, search_rate: 0.06}
  train=smoke:
    train: {batch: 4}
