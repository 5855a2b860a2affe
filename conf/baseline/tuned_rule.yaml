defaults: [_tuned_rule, _self_]
name: tuned_rule
