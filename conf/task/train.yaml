# @package _global_
task: train
