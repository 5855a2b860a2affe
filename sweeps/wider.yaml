# Speeds, ways and delays: every baseline in each setting, our two methods, and the best learners on counts.
grids:
  - task=evaluate baseline=nash,team,hub_plan choices=speed,route,all
  - task=evaluate baseline=nash,team,hub_plan choices=wait,all traffic=delayed
  - algo=lookahead,board_attention choices=all traffic=certain,delayed seed=0-4
  - algo=lookahead,board_attention traffic=delayed seed=0-4
  - algo=lookahead choices=speed,route seed=0-2
  - algo=aqmix choices=all seed=0-4
  - algo=mappo choices=all seed=0-2
  - algo=aqmix,mappo traffic=delayed seed=0-2
