defaults: [schema, _self_]
name: vdn
mixer: platoonbench.learning.mixers.SumMixer
attention: none
