# Algorithm 1 with every value that the paper states, at full size. Trucks share weights. About 20 CPU minutes a seed.
grids:
  - algo=aqmix env=yrd train=paper seed=0-2
