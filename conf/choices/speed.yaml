# @package _global_
# A truck also chooses its speed on each edge.
env:
  speeds: [70, 80, 90]
  reach: 1
  hard_budget: true # waits, speeds and detours share one budget, under every recipe
