"""Connecting to a Dask cluster."""

from collections.abc import Iterator
from contextlib import contextmanager

from fewest.data.errors import FewestError

SECONDS_TO_CONNECT = 4


@contextmanager
def connected(address: str | None) -> Iterator[None]:
    """While this is open, folds and map blocks run on the cluster at `address`, if one is given."""
    if address is None:
        yield
        return
    try:
        from distributed import Client
    except ImportError:
        raise FewestError("--scheduler needs Dask: install fewest's `dask` extra.") from None
    try:
        client = Client(address, timeout=SECONDS_TO_CONNECT)
    except (OSError, ValueError) as error:
        raise FewestError(
            f"No Dask scheduler answers at {address}. Start one with `dask scheduler`."
        ) from error
    with client:
        yield
