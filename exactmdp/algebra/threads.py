"""Keeping BLAS to one thread. On a busy machine its threads stall, and small products crawl."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache

from threadpoolctl import ThreadpoolController


@lru_cache(1)
def _libraries(modules: int) -> ThreadpoolController:
    """Find the loaded libraries. That is slow, and only an import can add one."""
    return ThreadpoolController()


@contextmanager
def one_thread() -> Iterator[None]:
    """Limit the libraries that are already loaded, for the whole process. It is a decorator too."""
    with _libraries(len(sys.modules)).limit(limits=1, user_api="blas"):
        yield
