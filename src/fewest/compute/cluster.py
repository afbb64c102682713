"""Running a loop on a Dask cluster."""

import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any
from uuid import uuid4

from distributed import Client, Future, WorkerPlugin, get_worker

PATIENCE = 10  # seconds for which a cluster may have no worker


class _Shared(WorkerPlugin):
    """Unlike scattered data, a plugin outlives any worker and reaches those that join later."""

    def __init__(self, data: Any) -> None:
        self.data = data


@contextmanager
def sharing_on_cluster(client: Client, shared: Any) -> Iterator[Callable[..., Iterator[Any]]]:
    name = f"fewest-{uuid4().hex}"

    def run(function: Callable[[Any, Any], Any], items: Iterable[Any]) -> Iterator[Any]:
        ahead = 4 * max(2, sum(client.nthreads().values()))
        running: deque[Future] = deque()
        for item in items:
            running.append(client.submit(_call, name, _Task(function, item), pure=False))
            if len(running) >= ahead:
                yield _result(client, running.popleft())
        while running:
            yield _result(client, running.popleft())

    client.register_plugin(_Shared(shared), name=name)
    try:
        yield run
    finally:
        if client.status == "running":
            client.unregister_worker_plugin(name)


class _Task:
    """Opaque to Dask, which would otherwise take the item's tuples and dataclasses apart."""

    def __init__(self, function: Callable[[Any, Any], Any], item: Any) -> None:
        self.function, self.item = function, item


def _call(name: str, task: _Task) -> Any:
    plugin: Any = get_worker().plugins[name]
    return task.function(plugin.data, task.item)


def _result(client: Client, future: Future) -> Any:
    staffed = time.monotonic()
    while True:
        try:
            return future.result(timeout=1)
        except TimeoutError:
            if future.done():
                return future.result()
            if client.nthreads():
                staffed = time.monotonic()
            elif time.monotonic() - staffed > PATIENCE:
                message = "The Dask cluster has no workers. Start one with `dask worker ADDRESS`."
                raise ConnectionError(message) from None
