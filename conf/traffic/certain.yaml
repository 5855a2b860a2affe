# @package _global_
# The paper's model: every time is as planned.
