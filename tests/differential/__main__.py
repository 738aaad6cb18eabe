"""A long comparison with release 1.0.0: `python -m tests.differential 5000`."""

import argparse
import sys
import tempfile
from pathlib import Path

from tests.differential.compare import RELEASE, compared, unpack_release

parser = argparse.ArgumentParser("python -m tests.differential", description=__doc__)
parser.add_argument("count", type=int, help="how many cases")
parser.add_argument("--first", type=int, default=0, help="the first case's number")
parser.add_argument("--kind", choices=["fight", "odds"], default="fight")
parser.add_argument("--all", action="store_true", help="go on after a difference")
asked = parser.parse_args()

with tempfile.TemporaryDirectory() as folder:
    if not unpack_release(folder):
        sys.exit(f"this needs git, and a clone that has commit {RELEASE}")
    differing = 0
    for _, found in compared(Path(folder), asked.kind, asked.first, asked.first + asked.count):
        if found:
            print(found, flush=True)
            differing += 1
            if not asked.all:
                sys.exit(1)
print(f"{asked.count - differing:,} of {asked.count:,} cases are the same as in release 1.0.0")
sys.exit(bool(differing))
