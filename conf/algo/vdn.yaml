defaults: [_q, _self_]
name: vdn
mixer: platoonbench.algorithms.q.mixers.SumMixer
attention: none
