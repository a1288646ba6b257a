"""Labelling a list."""

from exactmdp.model.per_state import labelled as labelled
