name: cem
_target_: cem.Settings
title: Cross-entropy
sees: counts at its hub
presets:
  env=yrd_1000:
    algo: {days: 1}
  train=smoke:
    algo: {population: 16, elite: 3, days: 2}
