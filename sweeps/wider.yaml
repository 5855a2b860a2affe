# Speeds, ways and delays: every baseline in each setting, and the learners with all choices.
grids:
  - task=evaluate baseline=nash,team,hub_plan choices=speed,route,all
  - task=evaluate baseline=nash,team,hub_plan choices=wait,all traffic=delayed
  - algo=aqmix,mappo choices=all seed=0-2
