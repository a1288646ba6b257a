"""Whether two kernels have the same optimal actions for all the weights of some features."""
