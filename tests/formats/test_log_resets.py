"""A reset that is logged as one step more, after a time limit."""

import pytest

from exactmdp import estimate
from exactmdp.errors import InputError

HEADER = "state,action,next,reward,terminated,truncated\n"
EPISODE = "0,go,1,-1,0,0\n1,go,2,-1,0,0\n2,go,2,-1,0,1\n"
RESET = "2,go,0,0,0,0\n"


def saved(tmp_path, rows):
    path = tmp_path / "log.csv"
    path.write_text(HEADER + rows)
    return path


@pytest.mark.parametrize("episodes", [3, 20_000])
@pytest.mark.parametrize("has_model", [False, True])
def test_the_step_after_a_time_limit_is_no_move(tmp_path, episodes, has_model):
    chain = estimate(saved(tmp_path, EPISODE * episodes))
    like = chain if has_model else None
    assert estimate(saved(tmp_path, EPISODE * episodes), like=like).rows == chain.rows
    path = saved(tmp_path, (EPISODE + RESET) * episodes)
    with pytest.raises(InputError, match='from "2" to "0" could be a reset'):
        estimate(path, like=like)
    assert estimate(path, like=like, columns="_=truncated").rows[2].columns == (0, 2)


def test_a_true_move_to_the_start_may_be_as_frequent_as_the_time_limits(tmp_path):
    episode = "0,go,1,-1,0,0\n1,go,2,-1,0,0\n" + RESET + EPISODE
    assert estimate(saved(tmp_path, episode * 5)).rows[2].columns == (0, 2)
