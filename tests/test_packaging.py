"""What a user installs is whole, and works away from the checkout."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from tests.needs import need

ROOT = Path(__file__).parent.parent
LAYERS = ["engine", "events", "replays"]


def run(*command, **how):
    done = subprocess.run(command, capture_output=True, text=True, errors="replace", **how)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    copy = tmp_path_factory.mktemp("source")
    for name in "affray", *LAYERS:
        ignore = shutil.ignore_patterns("__pycache__", ".*")
        shutil.copytree(ROOT / name, copy / name, symlinks=True, ignore=ignore)
    for name in "pyproject.toml", "README.md", "LICENSE", ".gitignore", ".gitattributes":
        shutil.copy(ROOT / name, copy)
    return copy


@pytest.fixture(scope="module")
def wheel(source, tmp_path_factory):
    built = tmp_path_factory.mktemp("dist")
    # Asked for neither kind, `build` makes the sdist and then the wheel from it.
    run(sys.executable, "-m", "build", "--no-isolation", "--outdir", built, source)
    return next(built.glob("*.whl"))


@pytest.fixture
def git_url(source, tmp_path):
    clone = shutil.copytree(source, tmp_path / "repository", symlinks=True)
    git = [need(shutil.which("git"), "git"), "-C", clone]
    run(*git, "init")
    run(*git, "add", ".")
    author = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    run(*git, *author, "commit", "--no-gpg-sign", "-m", "Everything")
    return f"git+{clone.as_uri()}"


def test_the_wheel_holds_every_source_and_data_file_and_no_more(source, wheel):
    def files(folder):
        return {
            Path(parent, name).relative_to(source).as_posix()
            for parent, _, names in os.walk(source / folder)
            for name in names
        }

    wanted = files("affray") - {f"affray/{layer}" for layer in LAYERS}
    wanted |= {f"affray/{name}" for layer in LAYERS for name in files(layer)}
    with zipfile.ZipFile(wheel) as archive:
        assert {name for name in archive.namelist() if ".dist-info/" not in name} == wanted


@pytest.mark.parametrize("origin", ["wheel", "git_url"])
def test_an_install_runs_the_demo_beside_a_games_own_modules(origin, request, tmp_path):
    site, empty, game = (tmp_path / name for name in ("site", "empty", "game"))
    offline = ["--no-index", "--no-deps", "--no-build-isolation", "--no-cache-dir"]
    package = request.getfixturevalue(origin)
    run(sys.executable, "-m", "pip", "install", *offline, "--target", site, package)
    empty.mkdir()
    game.mkdir()
    for name in LAYERS:
        (game / f"{name}.py").write_text("raise SystemExit('this module belongs to the game')")

    env = os.environ | {"PYTHONPATH": str(site), "PYTHONSAFEPATH": ""}
    where = "import affray.engine; print(affray.engine.__file__)"
    assert run(sys.executable, "-c", where, cwd=game, env=env).startswith(str(site))
    run(shutil.which("affray", path=site / "bin"), "demo", cwd=empty, env=env)
    run(sys.executable, "-m", "affray", "demo", cwd=game, env=env)
    for folder in empty, game:
        assert len(list(folder.rglob("*.jsonl"))) >= 2  # the demo's logs
