"""The packages inside verify.html: Pyodide and five wheels, all pinned, and our own wheel."""

import io
import re
import shutil
import subprocess
import sys
import tempfile
import zipfile
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parent.parent

_PIP = (
    *(sys.executable, "-m", "pip", "download", "--no-deps", "--only-binary", ":all:"),
    *("--platform", "pyemscripten_2026_0_wasm32", "--python-version", "3.14"),
)
_NPM = (shutil.which("npm") or "npm", "pack", "--ignore-scripts")
_NOT_NEEDED = re.compile(
    r"affray/(analysis|cli|client|hosting|pettingzoo|regression|server|testing)/.*"
    r"|.*\.jsonl|.*/(RECORD|WHEEL)"
)


class BuildError(Exception):
    pass


class Pin(NamedTuple):
    """`command` leaves `file` in the folder where it is run."""

    command: tuple[str, ...]
    file: str
    sha256: str


PINS = (
    Pin(
        (*_NPM, "pyodide@314.0.8"),
        "pyodide-314.0.8.tgz",
        "9a52704e0ae5b07aaacb8e4fed9f1658e8024694a078695ea45ac79dee4cefcb",
    ),
    Pin(
        (*_PIP, "msgspec==0.23.0"),
        "msgspec-0.23.0-cp314-cp314-pyemscripten_2026_0_wasm32.whl",
        "1836f50ad87e7c56600b648a1b75c3bbcce62835cb1f489435fc5fee8d068831",
    ),
    Pin(
        (*_PIP, "transitions==0.9.3"),
        "transitions-0.9.3-py2.py3-none-any.whl",
        "02463248f2b668d86f66636b1e3c9e8de84d93e22915247f4e1aa9ee1cae28aa",
    ),
    Pin(
        (*_PIP, "ecdsa==0.19.2"),
        "ecdsa-0.19.2-py2.py3-none-any.whl",
        "840f5dc5e375c68f36c1a7a5b9caad28f95daa65185c9253c0c08dd952bb7399",
    ),
    Pin(
        (*_PIP, "chardet==7.8.0"),
        "chardet-7.8.0-py3-none-any.whl",
        "e3cb7e2dd1522269dc1ac66be97f7c15275d302d08038e43d1cf605fbc63bd11",
    ),
    Pin(
        (*_PIP, "six==1.17.0"),
        "six-1.17.0-py2.py3-none-any.whl",
        "4721f391ed90541fddacab5acf947aa0d3dc7d27b2e1e8eda2be8970586c3274",
    ),
)


def fetched(pin: Pin, cache: Path) -> bytes:
    """A pinned file as it was published. It is fetched once, and checked every time."""
    file = cache / pin.file
    if not file.exists():
        cache.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=cache) as folder:
            _run(pin.command, folder)
            Path(folder, pin.file).replace(file)
    data = file.read_bytes()
    if (found := sha256(data).hexdigest()) != pin.sha256:
        raise BuildError(
            f"{file} has the SHA-256 {found}, and {pin.sha256} is pinned; "
            "delete it to fetch it again"
        )
    return data


def own_wheel() -> tuple[str, bytes]:
    """The version and the wheel of this checkout, with the metadata that names its rulesets."""
    packed = io.BytesIO()
    with tempfile.TemporaryDirectory() as folder:
        _run((sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder), ROOT)
        [built] = Path(folder).glob("*.whl")
        # Stored, and with nothing of the builder's own: versions of zlib compress differently.
        with zipfile.ZipFile(built) as wheel, zipfile.ZipFile(packed, "w") as plain:
            for name in sorted(wheel.namelist()):
                if not _NOT_NEEDED.fullmatch(name):
                    entry = zipfile.ZipInfo(name)
                    entry.create_system = 0
                    plain.writestr(entry, wheel.read(name))
    return built.name.split("-")[1], packed.getvalue()


def _run(command: tuple[str, ...], folder: str | Path) -> None:
    try:
        subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True)
    except FileNotFoundError as error:
        raise BuildError(f"this needs {command[0]}, which is not installed") from error
    except subprocess.CalledProcessError as error:
        raise BuildError(f"`{' '.join(command)}` failed:\n{error.stderr.strip()}") from error
