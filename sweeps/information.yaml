# What each method is allowed to know.
references: [no_wait, threshold, tuned_rule, team, hub_plan, optimum]
grids:
  - algo=aqmix,lookahead env.announce=false seed=0-2
  - algo=aqmix env.observation=rich seed=0-2
  - algo=iql algo.reward=own seed=0-2
  - task=evaluate baseline.foresight=false baseline.interval=5,1
  - task=evaluate baseline.utility=horizon
  - task=evaluate baseline.interval=1,20
  - task=evaluate baseline.horizon=2,null
  - task=evaluate baseline.interval=null baseline.horizon=null
