"""Trouble on a Dask cluster, played by a stand-in for its client."""

import pickle
import random
import time
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest

from emcheck.errors import WorkerLostError
from emcheck.session import cluster, inputs, workers
from emcheck.session.fingerprint import own_digest

distributed = pytest.importorskip("distributed")


@pytest.fixture
def client(monkeypatch):
    released = Event()

    class Client(ThreadPoolExecutor):
        python = cluster._python()
        #: How many more tasks of the claim with each name kill their worker.
        crashes = {}  # noqa: RUF012

        def __init__(self, *_, **__):
            super().__init__(2)

        def __exit__(self, *_):
            released.set()

        def wait_for_workers(self, *_, **__):
            pass

        def nthreads(self):
            return {"first": 1, "second": 1}

        def get_versions(self):
            return {"workers": {"first": {"host": {"python": self.python}}}}

        def run(self, function, **_):
            assert self.python == cluster._python(), "this would crash the worker"
            return {"first": function()}

        def submit(self, function, *arguments, pure):
            if b"hanging" in arguments[-1]:
                return super().submit(released.wait)
            for name, left in self.crashes.items():
                if left and name.encode() in arguments[-1]:
                    self.crashes[name] -= 1
                    raise distributed.KilledWorker("task", None, 3)
            return super().submit(function, *arguments)

    monkeypatch.setattr(distributed, "Client", Client)
    return Client


def test_a_worker_on_another_python_is_refused(client, cli, write):
    client.python = "3.9.1.final.0"
    status, _, errors = cli("verify", write("mine.py", holds=3), "--scheduler=stand-in")
    assert (status, "the worker first runs Python 3.9, and this" in errors) == (2, True)


def test_so_is_one_that_joins_later():
    with pytest.raises(WorkerLostError, match=r"this command runs Python 3\.9"):
        cluster._execute_if_alike("3.9.1", own_digest(), b"never unpickled")


def test_only_the_claim_that_crashes_alone_is_blamed(client, cli, write, verdicts):
    client.crashes = {"guilty": 999, "bystander": 1}
    cli("verify", write("mine.py", guilty=3, bystander=3), "--scheduler=stand-in")
    assert verdicts() == {"bystander": "supported", "guilty": "error"}


def test_a_hang_costs_one_worker(client, cli, write, verdicts, monkeypatch):
    monkeypatch.setattr(workers, "_GRACE_OF_A_TASK", 0)
    write("mine.py", hanging=3, holds=3, later=3)
    cli("verify", "mine.py", "--scheduler=stand-in", "--max-seconds=2")
    assert list(verdicts().values()) == ["inconclusive", "supported", "supported"]


def on_a_worker(function, *arguments):
    call = pickle.dumps((function, arguments))
    return cluster._execute_if_alike(cluster._python(), own_digest(), call)


def seeded_draw(seed):
    random.seed(seed)
    time.sleep(0.02)
    return random.random()


def test_the_threads_of_a_worker_do_not_draw_from_each_others_streams():
    with ThreadPoolExecutor(4) as threads:
        drawn = threads.map(lambda seed: on_a_worker(seeded_draw, seed)[0], range(4))
    assert list(drawn) == [random.Random(seed).random() for seed in range(4)]


def test_a_file_on_a_workers_disk_is_an_input_that_cannot_be_seen(tmp_path):
    (tmp_path / "limit.txt").write_text("3")
    inputs.watch()
    assert inputs.UNSEEN not in on_a_worker(abs, 1)[1]
    assert inputs.UNSEEN in on_a_worker((tmp_path / "limit.txt").read_text)[1]
