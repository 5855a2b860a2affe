# The paper's four learners, PPO and ours, against all baselines.
grids:
  - algo=aqmix,qmix,vdn,iql seed=0-9
  - algo=ippo,mappo,lookahead seed=0-4
  - algo=board_attention seed=0-2
  - task=evaluate baseline=team,hub_plan
