# @package _global_
task: rerun
