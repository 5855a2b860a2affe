# Algorithm 1 with every value that the paper states, at full size. Trucks share weights. About 20 CPU minutes a seed.
grids:
  - algo=aqmix env=yrd train=paper seed=0-1
  # Not the paper's: a saving is paid whole at departure, in a short run. The other keys are values that it leaves open.
  - >-
    algo=aqmix env=yrd train=paper train.pay=departure train.updates=600 seed=0
    train.epsilon_per=update train.reward_scale=0.02 train.warm_up=100
