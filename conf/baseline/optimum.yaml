defaults: [_optimum, _self_]
name: optimum
