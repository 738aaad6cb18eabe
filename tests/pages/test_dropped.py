"""What verify.html makes of the files that it is given. No browser is needed."""

import json
import re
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
PROOF, WHOLE = ("proof.jsonl", b"".join(ambush.PROOF)), ("whole.jsonl", b"".join(ambush.WHOLE))
TROLL = ("troll.jsonl", sample_log("troll").read_bytes())
BRANCH = affray.whatif(sample_log("troll"), stats={"bob": {"dodge": 9}}).branch.lines
WHAT_IF = ("if.jsonl", b"".join(BRANCH))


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
    assert "LIES" not in json.dumps(found["content"])


def of_page(html, *kept):
    found = examined([("sent.html", html.encode())], kept)
    assert found["content"]["audit"] == found["audit"]
    return found["audit"]["tone"], found["said"], found["page"]


def test_an_honest_page_has_the_verdict_of_its_log():
    for html in PAGE, PAGE.replace("\n", "\r\n"), affray.replay_page(sample_log("fighter")):
        assert of_page(html, RECEIPT)[1:] == (
            "sound and complete",
            "The page is exactly what its log gives.",
        )


@pytest.mark.parametrize(
    ("old", "new", "why"),
    [
        (" damage", " LIES", " LIES"),
        ('"restored":null', f'"restored":"{b64encode(TROLL[1]).decode()}"', "another fight"),
        (b64encode(LOG[1]).decode(), b64encode(TROLL[1]).decode(), "At line 1 it says"),
        ('"verdict":"sound and', '"verdict":"fair and', "changed: its verdict."),
        ('"unweighed":0', '"unweighed":1', "changed: its luck report."),
        ('"lines":[', '"lines":[7,', "At line 2 it says"),
        ("<main>", "<main><p>Bob cheated.</p>", "Its text or its code"),
        ("showReplay(JSON", "alert(1);showReplay(JSON", "Its text or its code"),
        ('"name":"fight.jsonl"', '"name":"fight.bat"', "Its text or its code"),
    ],
    ids=range(9),
)
def test_a_page_that_was_edited_is_not_cleared(old, new, why):
    tone, said, page = of_page(PAGE.replace(old, new))
    assert (tone, said) == ("bad", "this page is not what its log gives")
    assert why in page
    assert "The log inside it is sound and complete." in page


@pytest.mark.parametrize(
    ("generator", "maker"),
    [("", "an earlier release"), ('<meta name="generator" content="Affray 9.0">', "Affray 9.0")],
)
def test_a_page_of_another_release_gets_a_verdict_on_its_log_alone(generator, maker):
    tone, said, page = of_page(re.sub('<meta name="generator".*>', generator, PAGE))
    assert tone == "doubt"
    assert said == "this page is not cleared; the log inside it is sound and complete"
    assert f"it is from {maker}" in page


def test_a_page_that_tells_of_a_parent_is_compared_only_beside_it():
    told = affray.replay_page(BRANCH, sample_log("troll"))
    assert "needs that log" in of_page(told)[2]
    for html in told, affray.replay_page(BRANCH):
        assert "exactly" in of_page(html, TROLL)[2]


def test_every_file_that_was_kept_counts():
    early = ("early.json", encode(HostKey.generate().sign("", 10, LINES[9][HASH].decode())))
    for kept in [early, RECEIPT], [RECEIPT, early], [CUT, early, LOG]:
        assert examined([CUT], kept)["audit"]["line"] == 11
        assert "later event" not in json.dumps(examined([LOG], kept)["audit"])
    false = ("false.json", encode(HostKey.generate().sign("", 10, HEAD)))
    assert examined([LOG], [RECEIPT, false])["audit"]["line"] == 10


def test_a_slip_that_looks_like_a_lie_is_named_beside_the_verdict():
    assert "boxes are swapped" in examined([CUT], [LOG])["beside"][-1]
    retitled = ("other.jsonl", b"".join(forged(LINES, 1, meta={"title": "Another"})))
    assert "has no id" in examined([LOG], [retitled])["beside"][-1]
    assert examined([LOG], [CUT])["beside"] == ["cut.jsonl was taken for your saved copy."]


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
    for kept, is_own_word in ([], True), ([TROLL], False):
        whatif = examined([WHAT_IF], kept)["content"]["whatif"]
        assert ("its own word" in whatif["sentences"][-1]) is is_own_word


def test_a_players_copy_is_known_beside_the_whole_log():
    assert examined([PROOF])["audit"]["copy"]
    honest = examined([PROOF, WHOLE])
    assert (honest["name"], honest["audit"]["complete"]) == ("whole.jsonl", True)
    assert examined([PROOF, ("whole.jsonl", b"".join(ambush.TOUGHER))])["audit"]["line"] == 1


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
        (([RECEIPT], [LOG]), "the two boxes are swapped: receipt.json is a receipt"),
        (([PROOF], [WHOLE]), "the two boxes are swapped: proof.jsonl is a player's copy"),
        (([TROLL], [WHAT_IF]), "the two boxes are swapped: if.jsonl builds on troll.jsonl"),
        (([WHAT_IF], [TROLL, TROLL]), "another file is this what-if's parent too"),
        (([LOG], [TROLL]), "troll.jsonl and fight.jsonl are of different fights"),
        (
            ([TROLL], [("b", b"".join(forged(TROLL[1].splitlines(True), 1, seed="x")))]),
            "they have other seeds",
        ),
        (([LOG], [PROOF]), "are of different fights: their ids are 'f1' and none"),
        (([WHOLE], [RECEIPT]), "are of different fights: their ids are none and 'f1'"),
        (([WHAT_IF], [LOG]), "are of different fights"),
        (([LOG], [("r.json", RECEIPT[1][:-9])]), "r.json: this is not a receipt"),
        (([LOG], [("b.png", b"\x89PNG")]), "b.png: this is not a log"),
        (([LOG], [], "abc"), "'abc' is no hash"),
    ],
)
def test_what_cannot_be_audited_is_refused_with_its_name(given, refusal):
    [report] = map(json.loads, examine(*given))
    assert refusal in report["refusal"]
