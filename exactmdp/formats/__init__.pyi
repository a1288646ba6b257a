from exactmdp.formats.family_files import load_features as load_features, load_tasks as load_tasks
from exactmdp.formats.libraries import (
    from_arrays as from_arrays,
    from_gymnasium as from_gymnasium,
    from_quantecon as from_quantecon,
    to_arrays as to_arrays,
    to_quantecon as to_quantecon,
)
from exactmdp.formats.loading import convert as convert, load as load, load_all as load_all
from exactmdp.formats.matrix_files import load_matrix as load_matrix
from exactmdp.formats.policy_files import load_policy as load_policy
from exactmdp.formats.reward_files import load_reward as load_reward
from exactmdp.formats.validation import validate as validate
from exactmdp.formats.writing import save as save
