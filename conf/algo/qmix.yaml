defaults: [_q, _self_]
name: qmix
attention: none
