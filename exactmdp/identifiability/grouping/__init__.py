"""`group`: many kernels, sorted into their classes."""
