import os
import random
import secrets

import pytest

from tests.fair.tables import Table


@pytest.fixture(autouse=True)
def _own_home(tmp_path, monkeypatch):
    for name in "HOME", "XDG_CONFIG_HOME", "APPDATA":
        monkeypatch.setenv(name, str(tmp_path))


@pytest.fixture(autouse=True)
def _seeded(monkeypatch):
    """The host's secrets and the players' salts. Files are not synced, for speed."""
    source = random.Random(19)
    monkeypatch.setattr(os, "urandom", source.randbytes)
    monkeypatch.setattr(secrets, "token_bytes", source.randbytes)
    monkeypatch.setattr(os, "fsync", lambda _: None)


@pytest.fixture
def table(tmp_path):
    """Makes tables, and clears them away."""
    made = []

    def make(*arguments, kind=Table, **options):
        made.append(kind(tmp_path / str(len(made)), *arguments, **options))
        return made[-1]

    yield make
    for one in made:
        one.close()
