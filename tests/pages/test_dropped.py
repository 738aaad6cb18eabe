"""What verify.html makes of the files that it is given. No browser is needed."""

import json
from base64 import b64decode, b64encode

import pytest

import affray
from affray.events.codec import HASH, encode
from affray.events.receipts import HostKey
from affray.replays.page.dropped import examine
from affray.scenarios.samples import sample_log, sample_path
from tests.logs import forged, line_of
from tests.pages import ambush

LINES = sample_log("fighter").read_bytes().splitlines(keepends=True)
LOG = ("fight.jsonl", b"".join(LINES))
HEAD = LINES[-1][HASH].decode()
RECEIPT = ("receipt.json", encode(HostKey.generate().sign("", len(LINES), HEAD)))
CUT = ("cut.jsonl", b"".join(LINES[:10]))
PAGE = affray.replay_page(LINES)


def examined(*files):
    """All of the reports, as one."""
    return {key: value for one in examine(*files) for key, value in json.loads(one).items()}


def test_the_verdict_comes_before_the_replay():
    first, second = map(json.loads, examine([LOG]))
    assert first["audit"]["verdict"] == "sound and complete"
    assert b64decode(second["content"]["log"]) == LOG[1]


def test_nothing_but_the_log_is_taken_from_a_page():
    blow = line_of(LINES, "damaged")
    forgery = b"".join(forged(LINES, blow, amount=7))
    page = PAGE.replace(b64encode(LOG[1]).decode(), b64encode(forgery).decode())
    page = page.replace(" damage", " LIES").replace('"fight.jsonl"', '"LIES.exe"')
    found = examined([("sent.html", page.encode())])
    assert (found["audit"]["sound"], found["audit"]["line"]) == (False, blow)
    assert found["content"]["name"] == "sent.jsonl"
    assert "LIES" in page
    assert "LIES" not in json.dumps(found)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("text", [LOG[1].decode(), PAGE], ids=["log", "page"])
def test_files_are_known_by_what_they_hold_however_they_were_saved(text, encoding):
    pretty = json.dumps(json.loads(RECEIPT[1]), indent=2)
    files = [("message.txt", one.replace("\n", "\r\n").encode(encoding)) for one in (pretty, text)]
    findings = [each["text"] for each in examined(files)["audit"]["findings"]]
    assert any(f"signed for lines 1 to {len(LINES)}" in finding for finding in findings)


@pytest.mark.parametrize("kept", [([RECEIPT], ""), ([], HEAD)], ids=["receipt", "head"])
def test_what_was_kept_catches_a_log_that_was_cut(kept):
    assert examined([CUT])["audit"]["sound"]
    assert examined([CUT], *kept)["audit"]["line"] == 11


def test_a_what_if_is_held_to_a_parent_that_was_kept():
    parent = sample_log("troll").read_bytes()
    branch = affray.whatif(parent.splitlines(), stats={"bob": {"dodge": 9}}).branch.lines
    for kept, is_own_word in ([], True), ([("troll.jsonl", parent)], False):
        whatif = examined([("if.jsonl", b"".join(branch))], kept)["content"]["whatif"]
        assert ("its own word" in whatif["sentences"][-1]) is is_own_word


def test_a_players_copy_is_known_beside_the_whole_log():
    proof = ("proof.jsonl", b"".join(ambush.PROOF))
    assert examined([proof])["audit"]["copy"]
    honest = examined([proof, ("whole.jsonl", b"".join(ambush.WHOLE))])
    assert (honest["name"], honest["audit"]["complete"]) == ("whole.jsonl", True)
    assert examined([proof, ("whole.jsonl", b"".join(ambush.TOUGHER))])["audit"]["line"] == 1


def test_a_log_too_large_for_a_replay_still_gets_its_verdict(monkeypatch):
    monkeypatch.setattr("affray.replays.page.lines.MAX_PAGE_LOG_BYTES", 100)
    found = examined([LOG])
    assert found["audit"]["sound"]
    assert "a page holds a log of up to" in found["refusal"]


@pytest.mark.parametrize(
    ("given", "refusal"),
    [
        (([("a.toml", sample_path("troll").read_bytes())],), "a.toml: this is not a log"),
        (([("a.png", b"\x89PNG\r\n\x1a\n\0")],), "a.png: this is not a log"),
        (([("a.jsonl", b"")],), "a.jsonl: this is empty"),
        (([("a.html", b"<p>Hello")],), "a.html: this is not a replay page"),
        (([("a.html", PAGE.encode() * 2)],), "a.html: this is not a replay page with one log"),
        (([("a.html", b'<script id="data">{"log": 1}</script>')],), "a.html: this is not a"),
        (([("a.jsonl", b"".join(forged(LINES, 1, format=99)))],), "upgrade Affray"),
        (([RECEIPT],), "a receipt needs the log"),
        (([LOG, CUT],), "give one log"),
        (([LOG], [RECEIPT, RECEIPT]), "receipt.json: another file is a receipt too"),
        (([LOG], [("r.json", RECEIPT[1][:-9])]), "r.json: this is not a receipt"),
        (([LOG], [("b.png", b"\x89PNG")]), "b.png: this is not a log"),
        (([LOG], [], "abc"), "'abc' is no hash"),
    ],
)
def test_what_cannot_be_audited_is_refused_with_its_name(given, refusal):
    [report] = map(json.loads, examine(*given))
    assert refusal in report["refusal"]
