"""The largest input that is read. Anything beyond is refused before it is built."""

from exactmdp.errors import InputError

MAX_BYTES = 2**30
MAX_STATES = 2_000_000
MAX_ENTRIES = 50_000_000
MAX_DEPTH = 100

MAX_PROBLEMS = 50
"""How many faulty labels are listed. Each costs a search for its near match."""
TOO_MANY = "there are more such problems, which are not listed."


def require_at_most(count: int, limit: int, what: str) -> None:
    """Refuse input that has more than `limit` of something."""
    if count > limit:
        raise InputError(f"there are more than {limit:,} {what}, which is the limit.")
