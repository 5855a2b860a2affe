name: threshold
_target_: platoonbench.baselines.threshold.Threshold
ignores: [hard_budget, horizon, reach]
