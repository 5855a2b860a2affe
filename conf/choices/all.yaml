# @package _global_
# A truck chooses its waits, speeds and ways.
defaults: [speed, route]
