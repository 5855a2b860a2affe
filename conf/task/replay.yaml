# @package _global_
task: replay
