# @package _global_
# The paper's model: a truck chooses only how long to wait.
