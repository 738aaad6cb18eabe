from types import SimpleNamespace

import pytest

from affray.events import ed25519
from affray.events.ed25519 import is_signed
from tests.signatures import edge_cases

CASES = edge_cases(b"head")
KEY, SIGNATURE, _ = CASES["plain"]


@pytest.fixture(params=["linux", "emscripten"], autouse=True)
def _either_library(request, monkeypatch):
    monkeypatch.setattr(ed25519, "sys", SimpleNamespace(platform=request.param))


def test_either_library_gives_the_same_answer_at_every_edge():
    found = {name: is_signed(key, signed, b"head") for name, (key, signed, _) in CASES.items()}
    assert found == {name: is_accepted for name, (_, _, is_accepted) in CASES.items()}


def test_a_signature_is_for_one_message():
    assert not is_signed(KEY, SIGNATURE, b"other")


@pytest.mark.parametrize(
    ("key", "signature"),
    [
        ("", ""),
        ("not hex", SIGNATURE),
        (KEY + "00", SIGNATURE),
        (KEY, SIGNATURE + "00"),
        (KEY, SIGNATURE[:-2]),
    ],
    ids=range(5),
)
def test_what_is_malformed_is_false(key, signature):
    assert not is_signed(key, signature, b"head")
