"""Loops that run on threads, or on a Dask cluster where a client is active."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, TypeAlias, TypeVar

from joblib import Parallel, delayed
from threadpoolctl import threadpool_limits

Item = TypeVar("Item")
Shared = TypeVar("Shared")
Out = TypeVar("Out")
Run: TypeAlias = Callable[[Callable[[Any, Any], Any], Iterable[Any]], Iterator[Any]]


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
    """Yield `function(shared, item)` in order, taking items only a little ahead of the results."""
    with sharing(shared, n_jobs) as run:
        yield from run(function, items)


@contextmanager
def sharing(shared: Any, n_jobs: int | None) -> Iterator[Run]:
    """Gives `run(function, items)`, which is `spread` for several loops over the same data.

    On a cluster, `shared` is sent to each worker once, and everything must pickle.
    """

    def run(function: Callable[[Any, Any], Any], items: Iterable[Any]) -> Iterator[Any]:
        loop = Parallel(n_jobs, backend="threading", return_as="generator", batch_size=1)
        return loop(delayed(function)(shared, item) for item in items)

    client = _active_client()
    # BLAS's own threads would fight ours, and change the last digits with their number.
    with threadpool_limits(1):
        if client is None:
            yield run
        else:
            from fewest.compute.cluster import sharing_on_cluster

            with sharing_on_cluster(client, shared) as run_on_cluster:
                yield run_on_cluster


def _active_client() -> Any:
    if "distributed" not in sys.modules:
        return None
    try:
        return sys.modules["distributed"].default_client()
    except ValueError:
        return None
