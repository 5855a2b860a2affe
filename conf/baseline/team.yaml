defaults: [_best_response, _self_]
name: team
reward: team
