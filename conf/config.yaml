defaults:
  - schema
  - env: yrd
  - algo: aqmix
  - baseline: nash
  - train: fast
  - choices: wait
  - traffic: certain
  - task: train
  - override hydra/launcher: joblib
  - override hydra/job_logging: none
  - override hydra/hydra_logging: none
  - _self_

references: [no_wait, threshold, tuned_rule, optimum]

hydra:
  job:
    name: platoonbench
    chdir: false
  # Run folders are named by their config, not by Hydra.
  run:
    dir: .
  sweep:
    dir: ${out}/launches/${now:%Y-%m-%d_%H-%M-%S-%f}
    subdir: .
  output_subdir: null
  help:
    header: |
      platoonbench trains and scores methods for hub-based truck platooning.

        platoonbench algo=aqmix env=yrd -m seed=0-9               ten seeds, against the baselines
        platoonbench +sweep=paper                                 a named experiment
        platoonbench task=report                                  tables and figures from the runs under `out`
        platoonbench task=evaluate policy=FILE env=yrd_300        score a policy, or baseline=NAME
        platoonbench task=plan trips=trips.csv policy=lookahead   plan your own trips
        platoonbench task=replay policy=lookahead                 watch a day
        platoonbench task=rerun run=FOLDER                        repeat a run and compare
