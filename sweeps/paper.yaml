# The paper's four learners and ours, against all five baselines.
grids:
  - algo=aqmix,qmix,vdn,iql,lookahead seed=0-9
  - task=evaluate baseline=team
