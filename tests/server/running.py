"""`affray serve` as a real process on loopback."""

import os
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from urllib.parse import urlsplit

OPERATOR = "the-operator-token-of-the-tests"


class Server:
    def __init__(self, process, errors):
        self.process = process
        self._errors = errors
        line = process.stdout.readline()
        assert line.startswith("Serving on "), line + self.stderr
        self.url = line.split()[-1]
        self.port = urlsplit(self.url).port

    @property
    def stderr(self):
        return os.pread(self._errors.fileno(), 1 << 20, 0).decode()

    def stop(self):
        self.process.terminate()
        return self.process.wait(30)


@contextmanager
def started(*arguments, token=OPERATOR, checkout=None):
    """Python with these arguments, once it has said where it serves.

    `checkout` is the folder of another Affray to run.
    """
    env = {name: value for name, value in os.environ.items() if name != "AFFRAY_OPERATOR_TOKEN"}
    env |= {"AFFRAY_OPERATOR_TOKEN": token} if token else {}
    env |= {"PYTHONPATH": str(checkout), "PYTHONSAFEPATH": "1"} if checkout else {}
    command = [sys.executable, *map(str, arguments)]
    with (
        tempfile.TemporaryFile() as errors,
        subprocess.Popen(command, env=env, stdout=subprocess.PIPE, stderr=errors, text=True) as run,
    ):
        try:
            server = Server(run, errors)
            yield server
            server.stop()
        finally:
            run.kill()


def serving(store="memory:", *options, port=0, **more):
    return started("-m", "affray", "serve", "--store", store, "--port", port, *options, **more)
