import json
from contextlib import closing

import pytest
from click.testing import CliRunner

import affray
from affray.cli import main
from affray.events.receipts import Receipt
from affray.hosting import GM, Host
from affray.hosting.calls import Calls
from tests.hosting.tables import attack, duel


@pytest.fixture
def talk(tmp_path):
    """Each talk is a new run of the command, on the same store."""

    def talk(*calls):
        lines = [call if isinstance(call, bytes) else json.dumps(call).encode() for call in calls]
        words = ["stdio", "--store", str(tmp_path / "fights.db")]
        done = CliRunner().invoke(main, words, b"\n".join(lines), catch_exceptions=False)
        assert (done.exit_code, done.stderr) == (0, "")
        return [json.loads(line) for line in done.stdout.splitlines()]

    return talk


@pytest.fixture
def seats(talk):
    [answer] = talk({"op": "create", "scenario": duel(), "fight": "f"})
    return {seat: {"fight": "f", "token": t} for seat, t in answer["result"]["seats"].items()}


def test_a_round(talk, seats):
    party, raiders = seats.values()
    answers = talk(
        {"ref": "menu", "op": "menu", **party, "actor": "ayla"},
        {"ref": "check", "op": "check", **party, "command": attack("ayla")},
        {"ref": 1, "op": "send", **party, "command": attack("ayla")},
        {"ref": "view", "op": "view", **raiders, "after": 3},
        {"ref": 2, "op": "send", **raiders, "command": attack("orc")},
        {"ref": "log", "op": "export", **raiders},
        {"ref": "receipt", "op": "receipt", **raiders},
        {"op": "fights"},
    )
    results = {answer["ref"]: answer["result"] for answer in answers}
    assert (results["menu"]["targets"], results["check"]) == (["orc"], {"seal": None})
    assert results["view"]["declarations"] == {}
    assert [told["line"] for told in results["view"]["events"]] == [4]
    assert results[2] == {"round": 2, "phase": "declare", "request": 2}
    log = results["log"].encode().splitlines(keepends=True)
    assert affray.audit(log, receipt=Receipt(**results["receipt"])).sound
    assert [(one["fight"], one["ended"]) for one in results[None]] == [("f", False)]


def test_a_hidden_fight_from_explanation_to_reveal(talk):
    [made] = talk({"op": "create", "scenario": duel(), "fight": "h", "hidden": ["raiders"]})
    tokens = made["result"]
    party, gm = ({"fight": "h", "token": one} for one in (tokens["seats"]["party"], tokens["gm"]))
    explained, proof, _, _, whole = (
        answer["result"]
        for answer in talk(
            {"op": "explain", **party, "line": 1},
            {"op": "proof", **party},
            {"op": "send", **gm, "command": {"type": "gm", "end": True}},
            {"op": "reveal", "fight": "h"},
            {"op": "export", **party},
        )
    )
    assert explained["type"] == "start"
    assert affray.audit(whole.encode().splitlines(), copy=proof.encode().splitlines()).complete


def test_a_subscriber_is_told_all_before_the_end(talk, seats):
    party, raiders = seats.values()
    answers = talk(
        {"ref": "kept", "op": "subscribe", **party},
        {"ref": "left", "op": "subscribe", **party},
        {"ref": "left", "op": "unsubscribe"},
        {"op": "send", **party, "command": attack("ayla")},
        {"op": "send", **raiders, "command": attack("orc")},
        {"ref": "kept", "op": "subscribe", **party},
    )
    views = {
        ref: [answer["view"] for answer in answers if answer["ref"] == ref and "view" in answer]
        for ref in ("kept", "left")
    }
    told = [told["line"] for view in views["kept"] for told in view["events"]]
    assert (told, views["kept"][-1]["round"]) == ([*range(1, len(told) + 1)], 2)
    assert len(views["left"]) == 1
    assert [answer["error"]["code"] for answer in answers if "error" in answer] == ["bad_input"]


def test_the_operator_invites(talk, seats):
    new, old = talk(
        {"op": "invite", "fight": "f", "seat": "party"}, {"op": "view", **seats["party"]}
    )
    assert old["error"]["code"] == "bad_token"
    assert talk({"op": "view", "fight": "f", **new["result"]})[0]["result"]["seat"] == "party"


def test_a_bad_line_gets_an_error_and_the_next_an_answer(talk, seats, monkeypatch):
    monkeypatch.setattr("affray.cli.stdio.MAX_SCENARIO_BYTES", 200_000)
    party = seats["party"]
    bad = [
        (b"{", "bad_input"),
        (b"\xff\xfe", "bad_input"),
        (b"[]", "bad_input"),
        (b"[" * 100_000, "bad_input"),
        (b"x" * 500_000, "bad_input"),
        (b'{"op":"view","fight":"\\ud800"}', "bad_input"),
        (b'{"op":"fights","limit":1e999}', "bad_input"),
        ({"op": "dance"}, "bad_input"),
        ({"op": []}, "bad_input"),
        ({"op": "fights", "ref": []}, "bad_input"),
        ({"op": "fights", "limit": -1}, "bad_input"),
        ({"op": "create"}, "bad_input"),
        ({"op": "create", "scenario": {"ruleset": "chess"}}, "bad_input"),
        ({"op": "create", "scenario": "troll", "fight": "f"}, "conflict"),
        ({"op": "invite", "fight": "f"}, "bad_input"),
        ({"op": "unsubscribe", "ref": 9}, "bad_input"),
        ({"op": "view", "fight": "f"}, "bad_input"),
        ({"op": "view", **party, "fight": "g"}, "unknown_fight"),
        ({"op": "send", **party, "command": attack("orc")}, "not_yours"),
        ({"op": "send", **party, "command": attack("ayla", by="gm")}, "malformed"),
    ]
    *errors, last = talk(*(line for line, _ in bad), b" ", b'\xef\xbb\xbf{"op":"fights"}\r')
    assert [error["error"]["code"] for error in errors] == [code for _, code in bad]
    assert len(last["result"]) == 1


@pytest.mark.parametrize("op", ["view", "export", "receipt", "subscribe"])
def test_a_token_revoked_by_another_process_reads_nothing(op):
    answers = []
    with Host("memory:") as host, Host(host.store) as other:
        tokens = host.create(duel())
        other.invite(tokens.fight, GM)
        call = {"ref": 1, "op": op, "fight": tokens.fight, "token": tokens.gm}
        with closing(Calls(host, answers.append)) as calls:
            calls.answer(json.dumps(call).encode())
    assert [answer["error"].code for answer in answers] == ["bad_token"]


def test_a_fault_of_ours_fails_only_its_call(talk, seats, monkeypatch, caplog):
    monkeypatch.setattr(Host, "view", lambda *_, **__: 1 / 0)
    failed, listed = talk({"ref": 7, "op": "view", **seats["party"]}, {"op": "fights"})
    assert (failed["ref"], failed["error"]["code"], len(listed["result"])) == (7, "internal", 1)
    assert "ZeroDivisionError" in caplog.text


def test_every_command_takes_its_store_from_the_environment(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    runner = CliRunner(env={"AFFRAY_STORE": "file:elsewhere"})
    runner.invoke(main, ["stdio"], b'{"op": "create", "scenario": "troll", "fight": "a"}')
    runner.invoke(main, ["export", "a", "-o", "a.jsonl"])
    runner.invoke(main, ["import", "a.jsonl", "--id", "b"])
    assert sorted(path.name for path in tmp_path.glob("elsewhere/*.jsonl")) == [
        "a.jsonl",
        "b.jsonl",
    ]
    assert not (tmp_path / "affray.db").exists()
