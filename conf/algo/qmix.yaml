name: qmix
attention: none
