"""Optimal values, all optimal actions, policy evaluation and regions in the discount."""
