name: no_wait
_target_: platoonbench.baselines.no_wait.NoWait
ignores: [announce, beta, hard_budget, horizon, reach, notice]
