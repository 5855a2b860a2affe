# Every optimum that ships, solved afresh.
grids:
  - task=reference env=toy,yrd choices=wait,speed,route,all traffic=certain,delayed
  - task=reference env=yrd_300,yrd_1000,yrd_5000
  - task=reference env=yrd_300 choices=speed traffic=delayed
