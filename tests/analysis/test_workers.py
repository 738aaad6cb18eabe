import os
import socket
import subprocess
import sys

import pytest

from affray import AffrayError, BadInput
from affray.analysis import workers
from affray.analysis.workers import executor


def test_one_job_is_this_process_and_more_are_others():
    with executor(1) as here, executor(2) as others:
        assert list(here.map(lambda _: os.getpid(), [0])) == [os.getpid()]
        assert others.submit(os.getpid).result() != os.getpid()


def test_a_worker_that_dies():
    with pytest.raises(AffrayError, match="a worker died"), executor(2) as pool:
        pool.submit(os._exit, 1).result()


@pytest.mark.parametrize("given", [(0, None), (10**6, None), (2, "unused"), (None, " ")])
def test_bad_choices(given):
    with pytest.raises(BadInput), executor(*given):
        pass


def test_a_scheduler_that_does_not_answer(monkeypatch):
    monkeypatch.setattr(workers, "_PATIENCE", 0.3)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        with pytest.raises(BadInput, match="no Dask scheduler"), executor(scheduler=address):
            pass


def test_a_scheduler_that_is_lost_ends_a_command_with_one_line_and_status_2():
    scheduler = (
        "import asyncio, os, distributed\n"
        "async def main():\n"
        "    local = {'host': '127.0.0.1', 'dashboard_address': '127.0.0.1:0'}\n"
        "    scheduler = await distributed.Scheduler(**local)\n"
        "    await distributed.Worker(scheduler.address, nthreads=1, **local)\n"
        "    print(scheduler.address, flush=True)\n"
        "    while not scheduler.tasks:\n"
        "        await asyncio.sleep(0.01)\n"
        "    os._exit(9)\n"
        "asyncio.run(main())\n"
    )
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "text": True}
    with subprocess.Popen([sys.executable, "-c", scheduler], **pipes) as doomed:
        try:
            address = doomed.stdout.readline().strip()
            words = ["-m", "affray", "simulate", "troll", "-n", "50000", "--scheduler", address]
            done = subprocess.run([sys.executable, *words], capture_output=True, timeout=90)
        finally:
            doomed.kill()
    assert (done.returncode, done.stdout) == (2, b"")
    assert b"was lost before the work was done" in done.stderr.splitlines()[-1]
    assert b"Traceback" not in done.stderr


def test_workers_do_not_outlive_a_parent_that_is_killed():
    program = (
        "import os\n"
        "from affray.analysis.workers import executor\n"
        "with executor(2) as pool:\n"
        "    print(pool.submit(abs, -1).result(), flush=True)\n"
        "    os._exit(9)\n"
    )
    # The output ends only when the last worker has let go of it.
    done = subprocess.run([sys.executable, "-c", program], stdout=subprocess.PIPE, timeout=60)
    assert (done.returncode, done.stdout.strip()) == (9, b"1")
