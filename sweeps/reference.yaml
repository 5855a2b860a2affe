# Every optimum that ships, solved afresh.
grids:
  - task=reference env=toy choices=wait,speed,route,all traffic=certain,delayed
  - task=reference env=yrd choices=wait,speed,route,all
  - task=reference env=yrd choices=wait,all traffic=delayed
  - task=reference env=yrd_300,yrd_1000,yrd_5000
  - task=reference env=yrd_300,yrd_1000 choices=all
  - task=reference env=yrd_300 choices=speed traffic=delayed
