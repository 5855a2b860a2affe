# From 100 to 5,000 trucks: trained at each size, and carried over from another.
grids:
  - algo=lookahead env=yrd_300,yrd_5000 seed=0-4
  - algo=lookahead env=yrd_1000 transfer=[yrd,yrd_300,yrd_5000] seed=0-4
  - algo=lookahead env=yrd transfer=[yrd_300,yrd_1000,yrd_5000] seed=0-4
  - algo=board_attention env=yrd_1000 seed=0-4
  - algo=lookahead,board_attention env=yrd_300 choices=all transfer=[yrd_1000] seed=0-4
  - algo=aqmix train=edge env=yrd transfer=[yrd_300,yrd_1000,yrd_5000] seed=0-2
  - algo=aqmix,qmix env=yrd_300 seed=0-4
  - algo=vdn,iql env=yrd_300 seed=0-2
  - algo=aqmix,qmix,vdn,iql env=yrd_1000 seed=0-2
  - task=evaluate baseline=team,hub_plan env=yrd_300,yrd_1000,yrd_5000
  - task=evaluate baseline=team,hub_plan env=yrd_300,yrd_1000 choices=all
