# `lookahead` before any training: what its plan earns without learning.
name: hub_plan
_target_: platoonbench.algorithms.lookahead.untrained.HubPlan
ignores: [beta, hard_budget, horizon]
