name: weighted
mixer: weighted.WeightedMixer
attention: none
