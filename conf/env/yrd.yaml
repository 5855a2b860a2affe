# The paper's setting: 100 trucks in the Yangtze River Delta.
defaults: [schema, _self_]
name: yrd
