name: vdn
mixer: platoonbench.learning.mixers.SumMixer
attention: none
