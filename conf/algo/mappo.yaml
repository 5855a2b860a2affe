# PPO, with a critic that also reads the global state.
defaults: [ippo, _self_]
name: mappo
critic: central
