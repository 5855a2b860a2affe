# Our own network: it attends over its boards. It first imitates a plan, and then climbs the true return.
name: board_attention
_target_: platoonbench.algorithms.board_attention.settings.AttentionSettings
presets:
  train=smoke:
    train: {batch: 2}
