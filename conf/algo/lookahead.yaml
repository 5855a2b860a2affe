# Our own learner: each hub plans its departures, with learned values for what lies beyond it.
name: lookahead
learner: lookahead
mixer: null
attention: none
