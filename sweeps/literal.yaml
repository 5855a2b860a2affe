# The paper as printed, at full size, with a network for each truck. It takes about two hours.
grids:
  - algo=aqmix env=yrd train=paper algo.shared=false seed=0
