# @package _global_
# A truck also chooses among its three best ways out of each hub.
env:
  ways: 3
  reach: 1
  hard_budget: true # waits, speeds and detours share one budget, under every recipe
