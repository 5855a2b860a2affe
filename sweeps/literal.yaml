# Algorithm 1 with every value that the paper states, at full size. Trucks share weights. About 20 CPU minutes a seed.
grids:
  - algo=aqmix env=yrd train=paper seed=0-1
  # Not the paper's: a saving is paid whole at departure, and the run is a quarter as long.
  - algo=aqmix env=yrd train=paper train.pay=departure train.updates=1000 seed=0
