"""Threads, processes and a cluster give the local result."""

import itertools
import logging
import multiprocessing
import os
import pickle
import signal
import threading
import time
from concurrent.futures import (
    CancelledError,
    Executor,
    Future,
    ProcessPoolExecutor,
    ThreadPoolExecutor,
)
from functools import partial

import numpy as np
import pytest

import functree as ft
from functree.selection import running
from tests.selection.tables import table

WORK = [
    partial(ft.forest, table(), trees=7),
    partial(ft.forest, table(regression=True), ft.Regression(), trees=3),
    partial(ft.tune, table(), [ft.C45(), ft.CART(max_depth=2), ft.J48()], folds=3),
    partial(ft.cross_validate, table(), ft.ID3(), alpha=2, folds=3),
    partial(ft.cross_validate, table(30), folds=2),
]


@pytest.fixture(scope="module")
def local():
    return [work() for work in WORK]


@pytest.fixture
def threaded(monkeypatch):
    """Even small tables take the path of large ones."""
    monkeypatch.setattr(running, "threads_for", lambda effort: 3)
    monkeypatch.setattr("functree.workers.threads_for", lambda effort: 3)


@pytest.fixture(scope="module")
def client():
    distributed = pytest.importorskip("distributed")
    cluster = distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        worker_dashboard_address="127.0.0.1:0",
        silence_logs=logging.CRITICAL,
    )
    with cluster, distributed.Client(cluster) as client:
        yield client


class Scales(Executor):
    """Runs each call on the spot, and keeps what would have been sent."""

    def __init__(self):
        self.sent = []

    def submit(self, work, /, *arguments):
        self.sent.append(message := pickle.dumps(partial(work, *arguments)))
        future = Future()
        future.set_result(pickle.loads(message)())
        return future


def test_its_own_threads(local, threaded):
    assert [work() for work in WORK] == local


@pytest.mark.parametrize(("threads", "batches"), [(1, 1), (4, 100)])
def test_a_thread_pool(local, threads, batches):
    with ThreadPoolExecutor(threads) as pool:
        assert [work(executor=pool, batches=batches) for work in WORK] == local


def test_a_process_pool_with_another_hash_seed(local, monkeypatch):
    monkeypatch.setenv("PYTHONHASHSEED", "12345")
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        assert [work(executor=pool) for work in WORK] == local


def test_a_cluster(local, client):
    assert [work(executor=client.get_executor()) for work in WORK] == local


def test_a_client_given_for_its_executor_is_refused(client):
    with pytest.raises(ft.OptionError, match=r"get_executor\(\)"):
        ft.forest(table(), executor=client)


def test_a_call_is_never_taken_for_an_earlier_one():
    first, second = Scales(), Scales()
    for scales in (first, second):
        ft.forest(table(), trees=2, executor=scales)
    assert not set(first.sent) & set(second.sent)


def test_a_pool_that_is_shut_down_gives_an_error():
    class Closing(ThreadPoolExecutor):
        """Its one thread is busy until all the batches wait, and then it is shut down."""

        def submit(self, *call):
            future = super().submit(*call)
            if next(submitted) == 3:
                self.shutdown(wait=False, cancel_futures=True)
                free.set()
            return future

    pool, submitted, free = Closing(1), itertools.count(), threading.Event()
    pool.submit(free.wait)
    with pytest.raises(CancelledError, match="shut down"):
        ft.forest(table(), trees=3, batches=3, executor=pool)


def test_a_cluster_that_loses_a_worker_in_the_middle_of_a_batch(client, tmp_path):
    work, cluster = partial(ft.forest, table(1500), trees=48, batches=6), client.get_executor()
    processes, grave = client.run(os.getpid), tmp_path / "grave"

    def dying_once(batch):
        trees = batch()
        try:
            grave.symlink_to(str(os.getpid()))  # only one worker can
        except FileExistsError:
            return trees
        return os.kill(os.getpid(), signal.SIGKILL)

    class Unlucky(Executor):
        def submit(self, batch, /, *arguments):
            return cluster.submit(dying_once, partial(batch, *arguments))

    assert work(executor=Unlucky()) == work()
    [lost] = [worker for worker, pid in processes.items() if str(pid) == str(grave.readlink())]
    assert lost not in client.nthreads()


def test_the_data_is_sent_once_for_each_batch_however_many_trees_there_are():
    x = np.random.default_rng(0).normal(size=(2000, 20))
    data, stump = ft.dataset(x, target=x[:, 0] > 0), ft.CART(max_depth=1)
    for work in (
        partial(ft.forest, data, stump, trees=60),
        partial(ft.cross_validate, data, stump, folds=20),
        partial(ft.tune, data, [stump, ft.C45(max_depth=1)], folds=10),
    ):
        work(executor=(scales := Scales()), batches=3)
        assert len(scales.sent) == 3
        assert max(map(len, scales.sent)) < 1.2 * x.nbytes


def test_ctrl_c_stops_the_running_jobs_and_starts_no_others(threaded):
    started, finished, threads = [], [], threading.active_count()

    def work(job, pace):
        started.append(job)
        if job == 2:
            time.sleep(0.05)
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        for _ in range(3000):
            time.sleep(0.01)
            pace.progress(0.5)
        finished.append(job)

    with pytest.raises(KeyboardInterrupt):
        running.Runner(None, 1, None).run(lambda: work, range(50), cells=1)
    assert (sorted(started), finished) == ([0, 1, 2], [])
    assert threading.active_count() <= threads
