import json
import os
import traceback

import pytest
from cryptography.hazmat.primitives import serialization as pem
from cryptography.hazmat.primitives.asymmetric import ed25519, x25519
from msgspec.structs import replace

from affray.events.errors import BadInput
from affray.events.receipts import HostKey, Receipt

HEAD = "ab" * 32
KEY = HostKey.generate()
SIGNED = KEY.sign("fight-é", 12, HEAD)


def test_the_signature_covers_the_documented_message():
    public = ed25519.Ed25519PublicKey.from_public_bytes(bytes.fromhex(KEY.public))
    public.verify(
        bytes.fromhex(SIGNED.signature), f"affray receipt 1\n12\n{HEAD}\nfight-é".encode()
    )
    assert SIGNED.verify()


@pytest.mark.parametrize(
    "change",
    [
        {"fight": "other"},
        {"length": 11},
        {"head": "ac" * 32},
        {"host_key": HostKey.generate().public},
        {"host_key": "not hex"},
        {"signature": HostKey.generate().sign("fight-é", 12, HEAD).signature},
    ],
)
def test_any_change_voids_a_receipt(change):
    assert not replace(SIGNED, **change).verify()


def test_what_could_not_be_read_back_is_not_signed():
    with pytest.raises(BadInput, match="head"):
        KEY.sign("", 1, "1\n2")


def test_a_receipt_survives_saving_and_an_editor(tmp_path):
    path = tmp_path / "receipt.json"
    SIGNED.save(path)
    assert Receipt.load(path) == SIGNED
    path.write_text(json.dumps(json.loads(path.read_bytes()), indent=2), "utf-16", newline="\r\n")
    assert Receipt.load(path) == SIGNED


@pytest.mark.parametrize(
    "text", ["", "[]", "{}", '{"length":1,"length":2}', '"\\ud800"', "[" * 9999]
)
def test_what_is_no_receipt(tmp_path, text):
    (tmp_path / "r").write_text(text)
    with pytest.raises(BadInput) as caught:
        Receipt.load(tmp_path / "r")
    assert caught.value.file == str(tmp_path / "r")


def test_a_key_file_is_private_and_never_silently_replaced(tmp_path):
    path = tmp_path / "host.key"
    path.write_text("public")
    KEY.save(path, overwrite=True)
    assert os.name != "posix" or path.stat().st_mode & 0o777 == 0o600
    with pytest.raises(BadInput, match="exists"):
        HostKey.generate().save(path)
    path.write_text(path.read_text(), "utf-16", newline="\r\n")
    assert HostKey.load(path).sign("fight-é", 12, HEAD) == SIGNED
    assert repr(KEY) == f"<HostKey with public key {KEY.public}>"


def test_an_unusable_key_is_refused_without_being_shown(tmp_path):
    def written(kind, encryption):
        return kind.generate().private_bytes(pem.Encoding.PEM, pem.PrivateFormat.PKCS8, encryption)

    good = written(ed25519.Ed25519PrivateKey, pem.NoEncryption())
    for data in (
        good[:60] + b"\xff" + good[60:],
        good[:-10],
        written(x25519.X25519PrivateKey, pem.NoEncryption()),
        written(ed25519.Ed25519PrivateKey, pem.BestAvailableEncryption(b"word")),
    ):
        (tmp_path / "key").write_bytes(data)
        with pytest.raises(BadInput, match="affray keygen") as caught:
            HostKey.load(tmp_path / "key")
        assert caught.value.__context__ is None
        assert data[64:84].decode() not in "".join(traceback.format_exception(caught.value))
