"""Runs a batch's jobs in other processes, or on a Dask cluster."""

import multiprocessing
import os
import threading
import time
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ProcessPoolExecutor, wait
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from clinic.core.errors import ClinicError, InputError

CLUSTER_PATIENCE_SECONDS = 60.0
"""How long a cluster may be without any worker, as it is while one restarts."""
_CONNECT_SECONDS = 10
_POLL_SECONDS = 1


class WorkersLostError(ClinicError):
    """The workers failed, so the batch can't go on. Finished results are kept."""


@dataclass(frozen=True)
class Workers:
    """A pool of processes or a Dask cluster, to which jobs are submitted."""

    executor: Executor
    count: int
    loss_message: str
    """What to tell the user if the workers fail."""
    has_workers: Callable[[], bool] = lambda: True

    @contextmanager
    def reporting_loss(self) -> Iterator[None]:
        """Turn any error into `WorkersLostError`. A job returns its own errors, and raises none."""
        try:
            yield
        except Exception as error:
            raise WorkersLostError(self.loss_message) from error

    def wait_for_any(self, futures: Collection[Future[Any]]) -> list[Future[Any]]:
        """Wait until at least one future is done, and return all that are.

        Dask would wait for ever for a lost worker, so this gives up on an empty cluster.
        """
        last_seen = time.monotonic()
        while True:
            wait(futures, _POLL_SECONDS, FIRST_COMPLETED)
            # `wait` overlooks a future that Dask cancelled when it lost the scheduler.
            if done := [future for future in futures if future.done()]:
                return done
            with self.reporting_loss():
                if self.has_workers():
                    last_seen = time.monotonic()
            if time.monotonic() - last_seen > CLUSTER_PATIENCE_SECONDS:
                raise WorkersLostError(self.loss_message)


def _start_worker(threads: int) -> None:
    """Limit a new worker process's threads, and make it exit when its parent does."""
    import torch

    torch.set_num_threads(threads)

    def leave_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=leave_with_parent, daemon=True).start()


@contextmanager
def start_workers(jobs: int, cluster: str | None) -> Iterator[Workers | None]:
    """Connect to the cluster or start `jobs` processes. Yield None to work in this process."""
    if cluster:
        try:
            from distributed import Client

            client = Client(cluster, timeout=_CONNECT_SECONDS)
        except ImportError as error:
            raise InputError('--cluster needs Dask: pip install ".[cluster]"') from error
        except (OSError, ValueError) as error:
            raise InputError(f"no Dask scheduler answers at {cluster}") from error
        with client:
            loss = (
                f"the cluster at {cluster} lost its scheduler or a worker, or a worker can't run "
                "clinic; the same command goes on from here"
            )
            count = max(sum(client.nthreads().values()), jobs)
            executor = client.get_executor(pure=False)
            yield Workers(executor, count, loss, lambda: bool(client.nthreads()))
    elif jobs > 1:
        threads = max((os.cpu_count() or 1) // jobs, 1)
        with ProcessPoolExecutor(
            jobs, multiprocessing.get_context("spawn"), _start_worker, (threads,)
        ) as pool:
            loss = "a worker died, perhaps out of memory; run again with fewer --jobs"
            yield Workers(pool, jobs, loss)
    else:
        yield None
