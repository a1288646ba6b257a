"""Reading and writing model, reward, policy and matrix files."""

from exactmdp.formats.loading import load, load_matrix, load_policy, load_reward
from exactmdp.formats.writing import model_document, save

__all__ = ["load", "load_matrix", "load_policy", "load_reward", "model_document", "save"]
