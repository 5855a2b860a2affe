# Every reading of the attention block. `none` is QMIX, to the bit.
grids:
  - algo=qmix seed=0-9
  - algo=aqmix algo.attention=truck,se,segment,flat seed=0-9
  - env=yrd_300 algo=qmix seed=0-9
  - env=yrd_300 algo=aqmix algo.attention=truck,se,segment seed=0-9
  # All trucks under way in one mixer, where attention has most to weigh.
  - >-
    env=toy train.rows=minutes train.credit=day train.pay=departure train.log_every=50
    algo=qmix seed=0-9
  - >-
    env=toy train.rows=minutes train.credit=day train.pay=departure train.log_every=50
    algo=aqmix algo.attention=truck,se,segment,flat seed=0-9
