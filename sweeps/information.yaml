# What each method is allowed to know.
grids:
  - algo=aqmix train=edge env.announce=false seed=0-4
  - algo=lookahead env.announce=false seed=0-4
  - algo=aqmix train=edge env.observation=rich seed=0-4
  - algo=iql train=edge algo.reward=own seed=0-4
  - task=evaluate baseline.foresight=false baseline.interval=5,1
  - task=evaluate baseline.utility=horizon
  - task=evaluate baseline.interval=1,20
  - task=evaluate baseline.horizon=2,null
  - task=evaluate baseline.interval=null baseline.horizon=null
