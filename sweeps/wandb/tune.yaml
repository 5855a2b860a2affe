# A W&B sweep. From the checkout: `wandb sweep sweeps/wandb/tune.yaml`, then the `wandb agent` line that it prints.
program: run.py
method: bayes
metric:
  name: best_validation_return # never the test set
  goal: maximize
parameters:
  seed:
    values: [100, 101, 102]
  train.learning_rate:
    distribution: log_uniform_values
    min: 0.0005
    max: 0.01
  train.gamma:
    values: [0.97, 0.98, 0.99]
  train.action_gap:
    min: 0.0
    max: 0.9
  train.solo_share:
    min: 0.1
    max: 0.8
command: ["${env}", "${interpreter}", "${program}", "${args_no_hyphens}", "split=validation", "out=outputs/tuning"]
