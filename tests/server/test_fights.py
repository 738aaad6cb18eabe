import json

import msgspec
import pytest

import affray
from affray.events.receipts import Receipt
from affray.replays.page import replay_page
from affray.scenarios.samples import SAMPLES, sample_path
from tests.server.clients import bearer, create, duel, problem
from tests.server.running import OPERATOR

YAML = """
ruleset: steps
combatants:
  - {id: ayla, side: party, hp: 5}
  - {id: orc, side: raiders, hp: 5}
"""


def test_a_fight_is_played_to_its_end_and_its_log_passes_the_audit(http, tmp_path):
    table = create(http, duel(hp=6))
    while table.view()["outcome"] == "ongoing":
        table.play_round()
    (tmp_path / "log.jsonl").write_bytes(table.get("party", "log").content)
    msgspec.json.decode(table.get("party", "receipt").content, type=Receipt).save(tmp_path / "r")

    audit = affray.audit(tmp_path / "log.jsonl", receipt=tmp_path / "r")
    assert (audit.sound, audit.complete) == (True, True)
    assert problem(table.attack("party")) == (409, "fight_over")


def test_each_sample_can_be_listed_read_and_started(http):
    samples = http.get("samples").json()
    assert [sample["name"] for sample in samples] == list(SAMPLES)
    for sample in samples:
        text = http.get(f"samples/{sample['name']}").text
        for scenario in sample["name"], text:
            table = create(http, scenario)
            assert list(table.issued["seats"]) == sample["sides"]
            assert table.view()["ruleset"] == sample["ruleset"]
    assert problem(http.get("samples/trol")) == (404, "not_found")


@pytest.mark.parametrize("text", [YAML, json.dumps(duel()), "\ufeff" + json.dumps(duel())])
def test_a_scenario_may_be_uploaded_as_text(http, text):
    assert create(http, text).view()["combatants"].keys() == {"ayla", "orc"}


def test_a_scenario_cannot_name_a_file(http, tmp_path):
    (tmp_path / "monsters.csv").write_text("name,hd,ac,damage\norc,1,12,1d6\n")
    borrowing = duel() | {"bestiary": str(tmp_path / "monsters.csv")}
    borrowing["combatants"][1] = {"id": "orc", "side": "raiders", "from": "orc"}
    for scenario in str(sample_path("troll")), borrowing, json.dumps(borrowing):
        response = http.post("fights", json={"scenario": scenario}, headers=bearer(OPERATOR))
        assert problem(response) == (400, "bad_input")


def test_fights_are_listed_a_page_at_a_time(http):
    for name in "zz-1", "zz-2", "zz-3":
        create(http, fight=name)
    page = http.get("fights", params={"after": "zz-1", "limit": 1}, headers=bearer(OPERATOR))
    assert [(one["fight"], one["ended"]) for one in page.json()] == [("zz-2", False)]
    again = {"scenario": "troll", "fight": "zz-1"}
    assert problem(http.post("fights", json=again, headers=bearer(OPERATOR))) == (409, "conflict")


def test_a_retry_gets_the_first_answer_and_a_stale_answer_is_refused(table):
    request = table.view()["request"]
    first = table.attack("party", id="one", request=request).json()
    table.attack("raiders")
    assert table.attack("party", id="one", request=request).json() == first
    assert not table.view()["combatants"]["ayla"]["declared"]
    assert problem(table.attack("party", id="one")) == (409, "id_reused")
    assert problem(table.attack("party", id="two", request=request)) == (409, "stale")


def test_the_rules_refusals_keep_their_codes(table):
    response = table.send("party", "declare", actor="ayla", declaration={"targets": ["ayla"]})
    assert problem(response) == (422, "bad_target")


def test_menus_and_checks_change_nothing(table):
    assert "interpose" not in table.get("party", "menu", actor="ayla").json()["options"]
    assert "interpose" in table.get("party", "menu", actor="ayla", weapon="spear").json()["options"]
    wall = {"targets": ["orc"], "interpose": True}
    check = {"type": "declare", "actor": "ayla"}
    assert problem(table.post("party", "check", **check, declaration=wall)) == (422, "needs_weapon")
    legal = table.post("party", "check", **check, declaration=wall | {"weapon": "spear"})
    assert legal.json() == {"seal": None}
    assert table.view()["declarations"] == {}


def test_a_bot_plays_the_side_that_it_is_given(http):
    assert "sensible" in http.get("bots").json()
    table = create(http, bots={"raiders": "sensible"})
    assert table.attack("party").json()["round"] == 2


def test_a_line_is_explained(table):
    table.play_round()
    rolled = next(e for e in table.view("party")["events"] if e["event"]["type"] == "rolled")
    assert "G3" in table.get("party", "explanation", line=rolled["line"]).text
    assert problem(table.get("party", "explanation", line=10_000)) == (400, "bad_input")


def test_the_replay_page_is_a_download(table):
    table.play_round()
    response = table.get("spectator", "replay")
    assert response.headers["content-disposition"] == f'attachment; filename="{table.id}.html"'
    public = table.get("spectator", "log").content
    assert response.text == replay_page(public.splitlines(keepends=True))


BAD_BODIES = [
    *(b"", b"{", b"null", b"[]", b"7", b'"text"', b"\xff\xfe{}", b"[" * 100_000),
    *(b'{"type": "declare"}', b'{"type": ["declare"]}', b'{"scenario": 7}', b'{"scenario": ""}'),
    b'{"type": "declare", "actor": "\\ud800"}',
    b'{"type": "declare", "actor": "ayla", "by": "gm"}',
    b'{"type": "gm", "target": "orc", "damage": 1e999}',
    b'{"scenario": "troll", "time_limit": ' + b"9" * 5_000 + b"}",
    b'{"scenario": {"ruleset": ' + b"[" * 500 + b"]" * 500 + b"}}",
    b'{"scenario": "troll", "fight": "../up"}',
    b'{"role": "gm", "seat": "party"}',
]


@pytest.mark.parametrize("route", ["", "/commands", "/check", "/tokens"])
def test_a_bad_body_is_a_clear_error_and_changes_nothing(table, route):
    before = table.view()
    path, token = (
        (f"fights/{table.id}{route}", table.tokens["gm"]) if route else ("fights", OPERATOR)
    )
    for body in BAD_BODIES:
        response = table.http.post(path, content=body, headers=bearer(token))
        assert problem(response) in [(400, "bad_input"), (400, "malformed")], body[:80]
    assert table.view() == before


@pytest.mark.parametrize(
    "query", [{"after": "-1"}, {"after": "x"}, {"after": "9" * 20}, {"aftr": 1}]
)
def test_a_bad_query_is_a_clear_error(table, query):
    for route in "", "stream":
        assert problem(table.get("gm", route, **query)) == (400, "bad_input")


def test_a_wrong_path_or_method_has_a_code(http, table):
    assert problem(http.get("nowhere")) == (404, "not_found")
    response = http.put("fights")
    assert problem(response) == (405, "wrong_method")
    assert set(response.headers["allow"].split(", ")) == {"GET", "HEAD", "POST", "DELETE"}
    for name in "nobody", "%00", "A" * 5_000, "%ff":
        response = http.get(f"fights/{name}", headers=bearer(table.tokens["gm"]))
        assert problem(response) == (404, "unknown_fight")
