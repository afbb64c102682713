"""A real cluster of two worker processes, on the loopback address."""

import os
import signal
import socket

import pytest

import fewest
from fewest.cli.main import run
from fewest.compute.parallel import sharing
from tests.made_up import flower_study, flowers

distributed = pytest.importorskip("distributed")


@pytest.fixture
def cluster():
    with distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as cluster:
        yield cluster


def study_json(**options):
    found = fewest.study(flowers(), "kind", keep=["length", "width"], max_features=2, **options)
    return found.to_json()


def test_a_cluster_gives_the_local_result_also_when_a_worker_is_killed(cluster):
    local = flower_study().to_json()
    with distributed.Client(cluster) as client:
        assert study_json() == local
        workers = client.run(os.getpid)
        assert all(client.run(lambda dask_worker: dask_worker.state.executed_count).values())
        victims = [next(iter(workers.values()))]

        def kill_midway(stage, done, total):
            if done == 3 and victims:
                os.kill(victims.pop(), signal.SIGKILL)

        assert study_json(progress=kill_midway) == local
        assert not victims


def test_shared_data_reaches_a_worker_once(cluster):
    with distributed.Client(cluster), sharing([1, 2, 3], None) as run_loop:
        loops = [run_loop(lambda data, _: (os.getpid(), id(data)), range(20)) for _ in range(2)]
        copies = {copy for loop in loops for copy in loop}
    assert len(copies) == len({pid for pid, _ in copies})


def test_an_unreachable_scheduler_is_a_clear_error(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("fewest.workflows.scheduler.SECONDS_TO_CONNECT", 0.5)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unused.getsockname()[1]}"
        assert run(["rank", str(tmp_path / "a.csv"), "--scheduler", address]) == 1
    assert capsys.readouterr().err.startswith(f"fewest: No Dask scheduler answers at {address}.")
