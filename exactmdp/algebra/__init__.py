"""Exact numbers, matrices, linear systems, linear programs and roots. Nothing about MDPs."""
