# An invented network with shorter roads and longer routes than `yrd`. No published policy has seen it.
name: mesh
network: mesh
train_scenarios: 10
validation_scenarios: 10
test_scenarios: 50
