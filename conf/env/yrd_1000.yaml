# @package _global_
# Few scenarios, since proving an optimum that does not ship can take minutes.
env:
  name: yrd_1000
  trucks: 1000
  train_scenarios: 1
  validation_scenarios: 4
  test_scenarios: 20
train:
  scenarios: fresh
