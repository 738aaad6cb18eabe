"""Where long work is done: here, on this machine's cores, or on a Dask cluster."""

import logging
import os
import signal
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Executor
from contextlib import contextmanager
from threading import Thread
from typing import Any, TypeVar

from affray.events.errors import AffrayError, BadInput, import_extra, quoted

T = TypeVar("T")

MAX_JOBS = 61 if sys.platform == "win32" else 1024
_PATIENCE = 10  # seconds to wait for a scheduler, and then for its first worker


class Here(Executor):
    """Maps in this process. It takes no single tasks."""

    def map(self, fn: Callable[..., T], *iterables: Any, **_: Any) -> Iterator[T]:
        return map(fn, *iterables)  # lazily, so that a progress bar moves


def cores() -> int:
    """How many this process may use."""
    usable = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else ()
    return min(len(usable) or os.cpu_count() or 1, MAX_JOBS)


@contextmanager
def executor(jobs: int | None = None, scheduler: str | None = None) -> Iterator[Executor]:
    """`jobs` processes (by default one for each core), or the workers of a Dask `scheduler`.

    One job means this process. Enter it before starting any thread, such as a progress bar's.
    """
    if scheduler is not None:
        if jobs is not None:
            raise BadInput("a cluster has its own workers; give `jobs` or `scheduler`, not both")
        with _cluster(scheduler) as remote:
            yield remote
    elif jobs is not None and not 1 <= jobs <= MAX_JOBS:
        raise BadInput(f"give a number from 1 to {MAX_JOBS:,}", "jobs")
    elif (jobs := jobs or cores()) == 1:
        yield Here()
    else:
        with _processes(jobs) as local:
            yield local


@contextmanager
def _processes(jobs: int) -> Iterator[Executor]:
    from concurrent.futures import ProcessPoolExecutor

    pool = ProcessPoolExecutor(jobs, initializer=_serve_parent)
    try:
        pool.submit(int)  # where workers are forked, it happens now, while there is one thread
        yield pool
    except BrokenExecutor as error:
        raise AffrayError("a worker died, perhaps for lack of memory; try fewer jobs") from error
    finally:
        pool.shutdown(cancel_futures=True)


def _serve_parent() -> None:
    """Leave Ctrl-C for the parent to answer, and do not outlive a parent that is killed."""
    from multiprocessing import parent_process

    def follow() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=follow, daemon=True).start()


@contextmanager
def _cluster(address: str) -> Iterator[Executor]:
    distributed = import_extra("distributed", "dask")
    if not address.strip():  # Dask would start a cluster of its own
        raise BadInput("give an address, such as tcp://HOST:8786", "scheduler")
    try:
        client = distributed.Client(address, timeout=_PATIENCE, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        problem = f"no Dask scheduler answers at {quoted(address)}; check the address"
        raise BadInput(problem, "scheduler") from error
    with client:
        try:
            client.wait_for_workers(1, timeout=_PATIENCE)
        except TimeoutError as error:
            raise BadInput(
                "it has no workers; start one with `dask worker`", "scheduler"
            ) from error
        try:
            yield client.get_executor(pure=False)
        except distributed.KilledWorker as error:
            raise AffrayError("the cluster's workers died; is Affray installed on each?") from error
        except Exception as error:
            # Dask cancels what was under way, and raises various errors for what is sent later.
            if not isinstance(error, CancelledError) and client.status == "running":
                raise
            with _unlogged("distributed.client"):  # which logs a traceback as it stops reconnecting
                client.close()
            lost = f"the Dask scheduler at {quoted(address)} was lost before the work was done"
            raise AffrayError(f"{lost}; check it, and run this again") from error


@contextmanager
def _unlogged(name: str) -> Iterator[None]:
    logger = logging.getLogger(name)
    was, logger.disabled = logger.disabled, True
    try:
        yield
    finally:
        logger.disabled = was
