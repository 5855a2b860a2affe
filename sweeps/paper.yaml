# The paper's four learners and ours, against all baselines.
grids:
  - algo=aqmix,qmix,vdn,iql,lookahead seed=0-9
  - task=evaluate baseline=team,hub_plan
