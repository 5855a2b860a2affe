# Every attention on the whole-fleet mixer. `none` is QMIX, to the bit.
grids:
  - algo=qmix seed=0-9
  - algo=aqmix algo.attention=truck,se,segment,self seed=0-9
  - algo=aqmix algo.attention=flat seed=0-4
  # A QMIX with as many weights as A-QMIX with `truck`, `se` or `self`.
  - algo=qmix train.hyper_width=18 seed=0-9
  # At 300 trucks, where they mix by edge.
  - env=yrd_300 algo=qmix,aqmix seed=0-4
  - env=yrd_300 algo=aqmix algo.attention=se,segment seed=0-2
  # With speeds and ways, where the learners are far from the optimum.
  - choices=all algo=qmix seed=0-4
  - choices=all algo=aqmix algo.attention=truck,self seed=0-4
