# PPO, with a critic that sees only what the truck sees.
name: ippo
_target_: platoonbench.algorithms.ppo.settings.PPOSettings
