# The paper's method: QMIX with an attention block on W1.
defaults: [schema, _self_]
name: aqmix
