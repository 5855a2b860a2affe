# What each method is allowed to know.
grids:
  - algo=aqmix,lookahead env.announce=true,false seed=0-4
  - algo=aqmix env.observation=rich seed=0-4
  - algo=iql algo.reward=contribution,own seed=0-4
  - task=evaluate baseline.foresight=false baseline.interval=5,1
  - task=evaluate baseline.utility=horizon
  - task=evaluate baseline.interval=1,20
  - task=evaluate baseline.horizon=2,null
  - task=evaluate baseline.interval=null baseline.horizon=null
