# @package _global_
# What task=plan uses when no method is named. With delays the optimum needs hindsight, so another takes its place.
defaults:
  - optimum@baseline
  - _self_
baseline:
  exact_legs: null
under_delays: team
