defaults: [_q, _self_]
name: iql
mixer: null
attention: none
reward: contribution
