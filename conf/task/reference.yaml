# @package _global_
defaults:
  - override /baseline: optimum
task: reference
baseline:
  stored: false
