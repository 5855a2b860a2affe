name: vdn
mixer: platoonbench.algorithms.q.mixers.SumMixer
attention: none
