# The paper's setting: 100 trucks in the Yangtze River Delta.
name: yrd
