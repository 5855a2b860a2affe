# From `train=paper` to `train=fast` a step at a time, on `toy`. Every step gets the fast preset's updates,
# batch, buffer and epsilon. The last, which is `train=fast` itself, picks its weights on validation.
train:
  log_every: 50
grids:
  - >-
    label=1-paper env=toy seed=0-4 env.hard_budget=false train.rows=minutes train.pay=minute
    train.optimiser=rmsprop train.learning_rate=0.0005 train.mixer_rate=1 train.cosine_decay=false
    train.reward_scale=1 train.hyper_width=0 train.start_as_sum=false train.td_lambda=0 train.double_q=false
    train.target_every=50 train.gamma=0.99 train.credit=day train.explore=minute train.action_gap=0
    train.pick_every=0
  - >-
    label=2-hard-budget env=toy seed=0-4 train.rows=minutes train.pay=minute train.optimiser=rmsprop
    train.learning_rate=0.0005 train.mixer_rate=1 train.cosine_decay=false train.reward_scale=1
    train.hyper_width=0 train.start_as_sum=false train.td_lambda=0 train.double_q=false train.target_every=50
    train.gamma=0.99 train.credit=day train.explore=minute train.action_gap=0 train.pick_every=0
  - >-
    label=3-only-choices env=toy seed=0-4 train.pay=departure train.optimiser=rmsprop train.learning_rate=0.0005
    train.mixer_rate=1 train.cosine_decay=false train.reward_scale=1 train.hyper_width=0
    train.start_as_sum=false train.td_lambda=0 train.double_q=false train.target_every=50 train.gamma=0.99
    train.credit=day train.explore=minute train.action_gap=0 train.pick_every=0
  - >-
    label=4-optimiser-and-mixer env=toy seed=0-4 train.pay=departure train.td_lambda=0 train.double_q=false
    train.target_every=50 train.gamma=0.99 train.credit=day train.explore=minute train.action_gap=0
    train.pick_every=0
  - >-
    label=5-faster-targets env=toy seed=0-4 train.pay=departure train.credit=day train.explore=minute
    train.action_gap=0 train.pick_every=0
  - >-
    label=6-edge-credit-route-pay env=toy seed=0-4 train.explore=minute train.action_gap=0 train.pick_every=0
  - >-
    label=7-explore-by-queue env=toy seed=0-4 train.action_gap=0 train.pick_every=0
  - >-
    label=8-action-gap env=toy seed=0-4 train.pick_every=0
  - env=toy seed=0-4
