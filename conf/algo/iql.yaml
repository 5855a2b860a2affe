name: iql
mixer: null
attention: none
reward: contribution
