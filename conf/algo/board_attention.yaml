# Our own network: it attends over its boards. It first imitates a plan, and then climbs the true return.
name: board_attention
_target_: platoonbench.algorithms.board_attention.settings.AttentionSettings
presets:
  choices=speed,route,all:
    train: {updates: 42, imitation: 0.66, pick_every: 7, log_every: 7}
  # Larger days, so fewer of them.
  env=yrd_300:
    train: {updates: 24, batch: 16, pick_every: 8, log_every: 12}
  env=yrd_1000:
    train: {updates: 24, batch: 6, pick_every: 4, log_every: 4}
  env=yrd_5000:
    train: {updates: 12, batch: 1, pick_every: 4, log_every: 4}
  env=yrd_1000 choices=speed,route,all:
    train: {updates: 16, batch: 2, pick_every: 8}
  train=smoke:
    train: {batch: 2}
