# @package _global_
env:
  name: yrd_300
  trucks: 300
  train_scenarios: 30
  validation_scenarios: 30
  test_scenarios: 30
train:
  scenarios: fresh
