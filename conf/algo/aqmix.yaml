# The paper's method: QMIX with an attention block on W1.
name: aqmix
