# Our own learner: each hub plans its departures, with learned values for what lies beyond it.
defaults: [schema, _self_]
name: lookahead
learner: lookahead
mixer: null
attention: none
