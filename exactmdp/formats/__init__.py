"""Reading and writing model, reward, policy and matrix files.

Each name loads on first use, so a plain JSON model never pays for the other formats.
"""

from typing import TYPE_CHECKING

from exactmdp.lazy import exports

if TYPE_CHECKING:
    from exactmdp.formats.libraries import (
        from_arrays as from_arrays,
        from_gymnasium as from_gymnasium,
        from_quantecon as from_quantecon,
        to_arrays as to_arrays,
        to_quantecon as to_quantecon,
    )
    from exactmdp.formats.loading import convert as convert, load as load, load_all as load_all
    from exactmdp.formats.reward_files import (
        load_matrix as load_matrix,
        load_policy as load_policy,
        load_reward as load_reward,
    )
    from exactmdp.formats.validation import validate as validate
    from exactmdp.formats.writing import save as save

__all__, __getattr__ = exports(
    __name__,
    {
        "reward_files": "load_matrix load_policy load_reward",
        "libraries": "from_arrays from_gymnasium from_quantecon to_arrays to_quantecon",
        "loading": "convert load load_all",
        "validation": "validate",
        "writing": "save",
    },
)
