import json
from pathlib import Path

import pytest

from affray.events.receipts import HostKey, Receipt
from tests import logs
from tests.cli.terminal import affray


@pytest.fixture(autouse=True)
def public():
    key = json.loads(affray("keygen --json").stdout)["host_key"]
    Path("log").write_bytes(b"".join(logs.lines(fight="f1", host_key=key)))
    return key


def test_keygen_keeps_a_key_unless_forced(public):
    assert affray("keygen").exit_code == 2
    assert HostKey.load("host.key").public == public
    shown = affray("keygen --force").stdout
    assert public not in shown
    assert HostKey.load("host.key").public in shown


def test_a_receipt_names_the_log_and_verifies(public):
    assert "4 events" in affray("receipt log --key host.key -o r.json").stdout
    receipt = Receipt.load("r.json")
    head = json.loads(Path("log").read_bytes().splitlines()[-1])["hash"]
    assert (receipt.fight, receipt.length, receipt.head, receipt.host_key) == (
        "f1",
        4,
        head,
        public,
    )
    assert receipt.verify()
    printed = affray("receipt log --key host.key").stdout
    assert json.loads(printed) == json.loads(Path("r.json").read_bytes())


def test_only_the_key_that_a_log_names_signs_it():
    affray("keygen -o other.key")
    result = affray("receipt log --key other.key")
    assert (result.exit_code, result.stdout) == (2, "")
    assert "another host's key" in result.stderr
    Path("log").write_bytes(b"".join(logs.lines()))
    assert affray("receipt log --key other.key").exit_code == 0


def test_a_broken_chain_is_not_signed():
    Path("log").write_bytes(Path("log").read_bytes()[:-9])
    result = affray("receipt log --key host.key -o r.json")
    assert (result.exit_code, Path("r.json").exists()) == (1, False)
    assert "log: line 4" in result.stderr


@pytest.mark.parametrize("name", ["log", "host.key"])
def test_a_receipt_never_replaces_its_inputs(name):
    before = Path(name).read_bytes()
    assert affray(f"receipt log --key host.key -o ./{name} --force").exit_code == 2
    assert Path(name).read_bytes() == before
