# Too large to solve: a proven bound stands in for the optimum.
defaults: [schema, _self_]
name: yrd_5000
trucks: 5000
train_scenarios: 3
validation_scenarios: 3
test_scenarios: 5
