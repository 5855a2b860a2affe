# The paper's four learners, PPO and ours, against all baselines.
grids:
  - algo=aqmix,qmix,vdn,iql,lookahead seed=0-9
  - algo=aqmix,qmix,vdn,iql train=edge seed=0-9
  - algo=ippo,mappo seed=0-4
  - task=evaluate baseline=team,hub_plan
