# @package _global_
# Too large to solve: a proven bound stands in for the optimum.
env:
  name: yrd_5000
  trucks: 5000
  train_scenarios: 1
  validation_scenarios: 2
  test_scenarios: 20
train:
  scenarios: fresh
