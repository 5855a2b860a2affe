"""The fast Q-learner behind A-QMIX, QMIX, VDN and IQL."""
