"""Set Affray up in .venv, with nothing but Python and pip, and use it.

    python quickstart.py demo     play the demo
    python quickstart.py test     run all but the long tests; any arguments go to pytest in place
                                  of that choice, so `test tests` runs them all
    python quickstart.py bench    run the benchmarks; further arguments go to pytest
    python quickstart.py setup    only install, with every extra and the development tools

AFFRAY_VENV names another folder for the environment.
"""

import hashlib
import os
import subprocess
import sys
import venv
from importlib.util import find_spec
from pathlib import Path

ROOT = Path(__file__).resolve().parent
HOME = Path(os.environ.get("AFFRAY_VENV") or ROOT / ".venv").resolve()
PROGRAMS = HOME / ("Scripts" if os.name == "nt" else "bin")
PYTHON = PROGRAMS / ("python.exe" if os.name == "nt" else "python")
# An editable install needs the symlinks in affray/, which a clone on Windows may lack.
LINKED = (ROOT / "affray" / "engine").is_dir()
# Browsers, older releases, killed processes, the manual's examples and random searches.
LONG = (
    "pages differential bench docs fuzz testing test_packaging.py hiding/test_every_copy.py "
    "hosting/test_faults.py hosting/test_processes.py events/stores/test_older_hosts.py"
)


def run(*command: object) -> None:
    if status := subprocess.call([str(part) for part in command]):
        sys.exit(status)


def create() -> None:
    bundled = find_spec("ensurepip") is not None  # Debian packages it apart
    venv.create(HOME, with_pip=bundled, symlinks=os.name != "nt")
    if not bundled:
        run(sys.executable, "-m", "pip", "--python", PYTHON, "install", "--quiet", "pip")


def install(extras: str) -> None:
    constraints = ROOT / "constraints.txt"
    recipe = bytes(ROOT) + constraints.read_bytes() + (ROOT / "pyproject.toml").read_bytes()
    done = HOME / f"installed{extras}-{hashlib.sha256(recipe).hexdigest()[:16]}"
    if LINKED and done.exists():
        return
    print(f"Installing Affray{extras} in {HOME}", file=sys.stderr, flush=True)
    if not (PYTHON.exists() and any(PROGRAMS.glob("pip*"))):
        create()
    pip = [PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    run(*pip, "-c", constraints, *(["-e"] if LINKED else []), f"{ROOT}{extras}")
    done.touch()


def pytest(arguments: list[str]) -> None:
    os.chdir(ROOT)
    if not LINKED:
        # The tests' helpers come from the checkout, but it must not hide the installed package.
        packages = next(HOME.glob("[Ll]ib/**/site-packages"))
        (packages / "affray-tests.pth").write_text(str(ROOT))
        os.environ["PYTHONSAFEPATH"] = "1"
        arguments = ["-o", "pythonpath=", *arguments]
    run(PYTHON, "-m", "pytest", *arguments)


def main(task: str = "", *arguments: str) -> None:
    if sys.version_info < (3, 11):  # noqa: UP036 - nothing else has checked yet
        sys.exit("Affray needs Python 3.11 or later.")
    if task not in ("demo", "test", "bench", "setup"):
        print(__doc__, file=sys.stderr)
        sys.exit(2)
    install("" if task == "demo" else "[dev]")
    os.environ["PATH"] = f"{PROGRAMS}{os.pathsep}{os.environ.get('PATH', '')}"
    if task == "demo":
        run(PROGRAMS / "affray", "demo", *arguments)
        activate = PROGRAMS / "activate" if os.name == "nt" else f". {PROGRAMS / 'activate'}"
        print(f"\nTo have the `affray` command in this shell: {activate}", file=sys.stderr)
    elif task == "test":
        pytest(["-n", "auto", *(arguments or [f"--ignore=tests/{one}" for one in LONG.split()])])
    elif task == "bench":
        pytest(["bench", "--benchmark-columns=median,min,rounds", *arguments])


if __name__ == "__main__":
    main(*sys.argv[1:])
