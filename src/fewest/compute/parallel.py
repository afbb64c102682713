"""Loops that run on threads, or on a Dask cluster where a client is active."""

import sys
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

from joblib import Parallel, delayed

Item = TypeVar("Item")
Shared = TypeVar("Shared")
Out = TypeVar("Out")


def on_threads(
    function: Callable[[Item], Out], items: Iterable[Item], n_jobs: int | None
) -> list[Out]:
    """`function` of each item, in order. `n_jobs` is scikit-learn's: None is 1, -1 all cores."""
    if n_jobs in (None, 1):
        return [function(item) for item in items]
    return Parallel(n_jobs, backend="threading")(delayed(function)(item) for item in items)


def spread(
    function: Callable[[Shared, Item], Out],
    shared: Shared,
    items: Iterable[Item],
    n_jobs: int | None,
) -> Iterator[Out]:
    """Yield `function(shared, item)` in order, taking items only a little ahead of the results.

    On a cluster, `shared` is sent to each worker once, and all three must pickle.
    """
    client = _active_client()
    if client is not None:
        from fewest.compute.cluster import spread_on_cluster

        return spread_on_cluster(client, function, shared, items)
    run = Parallel(n_jobs, backend="threading", return_as="generator", batch_size=1)
    return run(delayed(function)(shared, item) for item in items)


def _active_client() -> Any:
    if "distributed" not in sys.modules:
        return None
    try:
        return sys.modules["distributed"].default_client()
    except ValueError:
        return None
