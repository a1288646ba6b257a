"""Regions of the weights of a family of features."""
