# @package _global_
task: plan
