# The paper's method: QMIX with an attention block on W1.
defaults: [_q, _self_]
name: aqmix
