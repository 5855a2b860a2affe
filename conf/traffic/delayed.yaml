# @package _global_
# Roads are slow in half of their hours, and three trucks in ten start late.
env:
  delay_rate: 0.5
  late_rate: 0.3
  horizon: 2000 # so that a delayed day is never cut short
