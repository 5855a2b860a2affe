# Five hubs and a dozen trucks: learns in seconds.
name: toy
network: toy
trucks: 12
last_start: 120
horizon: 400
train_scenarios: 40
validation_scenarios: 20
test_scenarios: 20
