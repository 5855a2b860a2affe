defaults: [schema, _self_]
name: yrd_300
trucks: 300
train_scenarios: 30
validation_scenarios: 30
test_scenarios: 30
