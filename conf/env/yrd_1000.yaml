# Few scenarios, since each optimum takes about a minute.
defaults: [schema, _self_]
name: yrd_1000
trucks: 1000
train_scenarios: 3
validation_scenarios: 8
test_scenarios: 5
