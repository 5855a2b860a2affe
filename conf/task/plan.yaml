# @package _global_
defaults:
  - override /baseline: best
task: plan
