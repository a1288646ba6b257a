"""Models as users of QuantEcon hold them: a stack of rows in floats, with states and actions."""

from typing import Any

import numpy as np
from scipy.sparse import coo_matrix

DISCOUNT = 0.95


def _model(rewards: Any, successors: Any, chances: Any) -> Any:
    """Take arrays by state, action and outcome. Outcomes with one successor are added up."""
    from quantecon.markov import DiscreteDP

    n, m, k = successors.shape
    data = np.broadcast_to(chances, successors.shape).ravel()
    Q = coo_matrix((data, (np.arange(n * m).repeat(k), successors.ravel())), shape=(n * m, n))
    states, actions = np.divmod(np.arange(n * m), m)
    model = DiscreteDP(rewards.ravel(), Q.tocsr(), DISCOUNT, states, actions)
    model.solve("mpi", max_iter=2)  # compiles its routines
    return model


def random_model(size: int, hundredths: bool) -> Any:
    """Return 4 actions with 5 random successors each, and random doubles as rewards."""
    rng, shape = np.random.default_rng(0), (size, 4)
    steps = rng.integers(1, size // 5, (*shape, 5)).cumsum(axis=2)
    successors = (rng.integers(size, size=(*shape, 1)) + steps) % size
    if hundredths:
        chances = (rng.multinomial(95, [0.2] * 5, shape) + 1) / 100
    else:
        chances = rng.dirichlet([1] * 5, shape)
    return _model(rng.random(shape), successors, chances)


def queue(size: int) -> Any:
    """Return a queue with up to 3 servers at work. Servers beyond the customers idle, and tie."""
    waiting, servers = np.ogrid[:size, :4]
    busy = np.minimum(servers, waiting)
    leaving, arriving = busy * (1 / 6), np.full(busy.shape, 0.3)
    successors = np.clip(waiting[..., None] + [-1, 0, 1] + 0 * busy[..., None], 0, size - 1)
    chances = np.stack([leaving, 1 - leaving - arriving, arriving], axis=2)
    return _model(-0.1 * waiting - 0.25 * busy**2, successors, chances)


def inventory(size: int) -> Any:
    """Return a store with Poisson demand. Orders beyond its room are cut short, and tie."""
    from scipy.stats import poisson

    stock, order = np.ogrid[:size, :20]
    held, demand = np.minimum(stock + order, size - 1), np.arange(15)
    chances = poisson.pmf(demand, 4)
    chances[-1] = 1 - chances[:-1].sum()
    sold = np.minimum(held[..., None], demand)
    rewards = 2.5 * sold @ chances - 1.1 * (held - stock) - 3 * (held > stock) - 0.02 * held
    return _model(rewards, held[..., None] - sold, chances)
