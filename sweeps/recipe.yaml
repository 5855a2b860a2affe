# From the paper's rules to `train=fast` a step at a time, on `toy`. Every step gets the fast preset's updates, batch,
# buffer, epsilon, optimiser and widths. The last, which is `train=fast` itself, picks its weights on validation.
train:
  log_every: 50
grids:
  - >-
    label=1-paper-rules env=toy seed=0-4 train.pay=minute env.hard_budget=false train.rows=minutes
    train.agent_start=long_memory train.td_lambda=0 train.double_q=false train.target_every=50 train.gamma=0.99
    train.hyper_width=0 train.explore=minute train.action_gap=0 train.pick_every=0
  - >-
    label=2-hard-budget env=toy seed=0-4 train.pay=minute train.rows=minutes train.agent_start=long_memory
    train.td_lambda=0 train.double_q=false train.target_every=50 train.gamma=0.99 train.hyper_width=0
    train.explore=minute train.action_gap=0 train.pick_every=0
  - >-
    label=3-pay-at-departure env=toy seed=0-4 train.pay=departure train.rows=minutes train.agent_start=long_memory
    train.td_lambda=0 train.double_q=false train.target_every=50 train.gamma=0.99 train.hyper_width=0
    train.explore=minute train.action_gap=0 train.pick_every=0
  - >-
    label=4-only-choices env=toy seed=0-4 train.pay=departure train.td_lambda=0 train.double_q=false
    train.target_every=50 train.gamma=0.99 train.hyper_width=0 train.explore=minute train.action_gap=0
    train.pick_every=0
  - >-
    label=5-faster-targets env=toy seed=0-4 train.pay=departure train.hyper_width=0 train.explore=minute
    train.action_gap=0 train.pick_every=0
  - >-
    label=6-deeper-mixer-and-advances env=toy seed=0-4 train.explore=minute train.action_gap=0 train.pick_every=0
  - >-
    label=7-explore-by-queue env=toy seed=0-4 train.action_gap=0 train.pick_every=0
  - >-
    label=8-action-gap env=toy seed=0-4 train.pick_every=0
  - env=toy seed=0-4
