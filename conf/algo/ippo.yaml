# PPO, with a critic that sees only what the truck sees.
name: ippo
_target_: platoonbench.algorithms.ppo.settings.PPOSettings
presets:
  # A speed or a way pays off at the next hub, and only if a platoon takes it together.
  choices=speed,route,all:
    algo: {hidden: 64}
    train: {updates: 160, gamma: 0.995, learning_rate: 0.004, draw: queue}
  # Larger days, so fewer of them in an update.
  env=yrd_300:
    train: {batch: 12}
  env=yrd_1000:
    train: {batch: 4}
  env=yrd_5000:
    train: {batch: 1}
  train=smoke:
    train: {batch: 4}
