# @package _global_
# A truck chooses its waits, speeds and ways.
env:
  speeds: [70, 80, 90]
  ways: 3
  reach: 1
  hard_budget: true # waits, speeds and detours share one budget, under every recipe
