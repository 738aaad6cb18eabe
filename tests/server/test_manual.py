"""docs/server.md says what the server does."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from affray.server.about import ENDPOINTS
from affray.server.errors import CODES
from tests.needs import need
from tests.server.running import OPERATOR

PAGE = (Path(__file__).parents[2] / "docs/server.md").read_text(encoding="utf-8")


def test_it_lists_every_route_and_code():
    routes = set(re.findall(r"`(GET|POST|PATCH|DELETE) (/\S*)`", PAGE))
    assert routes == {(each.method, each.path) for each in ENDPOINTS}
    for status, codes in CODES.items():
        [row] = re.findall(rf"^\| {status}\b.*", PAGE, re.MULTILINE)
        assert tuple(re.findall(r"`([a-z_]+)`", row)) == codes


def test_its_round_with_curl_is_played_and_audited(shared_server, tmp_path):
    need(shutil.which("curl"), "curl")
    [script] = re.findall(r"```sh\n(.*?)```", PAGE, re.DOTALL)
    env = {
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]),
        "SERVER": shared_server.url.rstrip("/"),
        "OPERATOR": OPERATOR,
    }
    done = subprocess.run(["sh", "-ec", script], cwd=tmp_path, env=env, capture_output=True)
    assert done.returncode == 0, done.stderr
    assert '"type":"rolled"' in (tmp_path / "bridge.proof.jsonl").read_text(encoding="utf-8")
