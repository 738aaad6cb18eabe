"""Ways in which a secret could reach a player, a reader of a post, or another user of a machine."""

import json
import os
import stat
from pathlib import Path

import msgspec
import pytest
from click.testing import CliRunner

import affray
from affray.cli import main
from affray.events.codec import event_of
from affray.hosting import GM, SPECTATOR, Host
from affray.replays.posts import for_sending
from affray.replays.whatif import compare
from tests.fair.dishonest import rewritten
from tests.hiding.ambushes import but_for_commitments, cave, clash, copy_for
from tests.hosting.tables import Clock

PLOT = {"title": "The mill", "plot": "the mayor did it"}
ASSASSIN = {"id": "assassin", "side": "monsters", "hp": 5, "reserve": True}
IDOL = {"cursed": {"attack": -5, "about": "what the idol does"}}


@pytest.fixture
def host():
    with Host("memory:", clock=Clock(), timer=False) as host:
        yield host


def read_by(host, fight, who=SPECTATOR):
    given = msgspec.json.encode(host.view(fight, who)) + b"".join(host.export(fight, who))
    return given.decode()


def act(host, fight, **fields):
    host.send(fight, GM, {"type": "gm", **fields})


def one_round(host, fight):
    for side, who, foe in ("party", "ayla", "ogre"), ("monsters", "ogre", "ayla"):
        declaration = {"targets": [foe]}
        host.send(fight, side, {"type": "declare", "actor": who, "declaration": declaration})


@pytest.mark.parametrize("dice", ["committed", "seed"])
@pytest.mark.parametrize("hidden", [[], ["monsters"]])
def test_players_never_get_meta_and_can_audit_all_the_same(host, hidden, dice):
    scenario = cave("classic", {"meta": PLOT}, hidden=hidden, meta=PLOT)
    fight = host.create(scenario, dice=dice).fight
    act(host, fight, add={"id": "imp", "side": "party", "hp": 1, "meta": PLOT})
    act(host, fight, target="imp", remove=True)
    one_round(host, fight)
    act(host, fight, end=True)
    before, proof = read_by(host, fight), host.proof(fight, "party")
    assert affray.audit(proof).complete == (not hidden)
    host.reveal(fight)
    for text in before, read_by(host, fight):
        assert "The mill" in text
        assert "mayor" not in text
    whole, revealed = host.export(fight, GM), host.proof(fight, "party")
    assert b"".join(whole).count(b"mayor") == 4
    assert affray.audit(revealed, copy=proof).verdict == "sound and complete"
    for saved in proof, revealed:
        assert affray.audit(whole, copy=saved).verdict == "sound and complete"
    assert affray.audit(whole, head=host.view(fight, "party").head).sound


def test_a_posts_head_cannot_be_guessed_against_meta():
    plots = PLOT, PLOT | {"plot": "the miller did it"}
    fights = [clash(affray.Fight.start(cave(hidden=[], meta=one), seed=7)) for one in plots]
    assert copy_for(fights[0].lines) == copy_for(fights[1].lines)


def test_a_private_act_does_not_show_in_an_open_fight_and_is_bound_all_the_same(host):
    proofs = []
    for name in "fg":
        host.create(cave("classic", hidden=[]), fight=name, dice="entered")
        if name == "g":
            act(host, name, note="hush", private=True)
            act(host, name, roll="1d20", faces=[7], private=True)
        act(host, name, target="ogre", damage=3)
        proofs.append(host.proof(name, SPECTATOR))
    plain, noted = map(but_for_commitments, proofs)
    assert plain == noted.replace('"fight":"g"', '"fight":"f"')
    assert affray.audit(proofs[1]).replayed
    start, *events = map(event_of, host.export("g", GM))
    forged = affray.Fight.open(start)
    for event in events:
        if event.type == "gm":
            forged.send(msgspec.structs.replace(event, note=event.note and "psst"))
    assert affray.audit(forged.lines).sound
    assert affray.audit(forged.lines, copy=proofs[1]).failed == "copy"


@pytest.mark.parametrize("ruleset", ["classic", "greatswords", "steps"])
def test_an_effect_is_described_only_once_somebody_has_it(host, ruleset):
    fight = host.create(cave(ruleset, effects=IDOL)).fight
    given = read_by(host, fight, "party") + repr(host.menu(fight, "party", "ayla"))
    assert "idol" not in given
    assert ("cursed" in given) == (ruleset == "greatswords")  # as a maneuver
    act(host, fight, target="ayla", effect="cursed")
    assert host.view(fight, "party").rules["effects"]["cursed"]["attack"] == -5
    assert affray.replay(host.export(fight, "party")).rules.effects["cursed"].attack == -5


def test_a_newcomers_id_does_not_count_the_reserves(host):
    goblin = {"id": "goblin", "side": "monsters", "hp": 5}
    for count in 0, 3, 7:
        waiting = [goblin | {"count": count, "reserve": True}] * bool(count)
        fight = host.create(cave("classic", (), *waiting)).fight
        for _ in range(2):
            act(host, fight, add=goblin | {"count": 1})
        assert [*host.view(fight, SPECTATOR).combatants][2:] == ["goblin-101", "goblin-102"]


def test_orders_do_not_name_a_reserve(host):
    prefer = [{"who": "assassin"}, {"who": ["Assassin", "ogre"]}]
    cue = {"ability": "healing_potion", "if": {"who": "assassin"}}
    orders = {"prefer": prefer, "use": [cue]}
    fight = host.create(cave("classic", (), ASSASSIN, packs=["basic"], orders={"party": orders}))
    fight = fight.fight
    act(host, fight, add={"id": "bea", "side": "party", "hp": 1, "orders": orders})
    act(host, fight, target="ayla", orders=orders | {"keep_at": 10})
    act(host, fight, rewind=1)
    assert "assassin" not in read_by(host, fight, "party").lower()
    assert [one.who for one in host.view(fight, "party").combatants["ayla"].orders.prefer] == [
        ("ogre",)
    ]


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    was = os.umask(0o022)

    def run(command):
        result = CliRunner().invoke(main, command.split())
        assert result.exit_code == 0, result.output
        return result.stdout

    yield run
    os.umask(was)


def test_the_gms_view_of_a_fight_that_goes_on_must_be_asked_for(run):
    fight = clash(affray.Fight.start(cave(), seed=1))
    fight.save("log.jsonl")
    assert run("replay log.jsonl --rounds 1") == run("replay log.jsonl --rounds 1 --as spectator")
    assert "of 731" not in run("replay log.jsonl --rounds 1")
    assert "of 731" in run("replay log.jsonl --rounds 1 --as gm")
    for name, flags in {"plain": "", "party": "--as party", "gm": "--as gm"}.items():
        run(f"replay log.jsonl --html {name}.html {flags}")
    assert Path("plain.html").read_text() == Path("party.html").read_text()
    assert Path("plain.html").read_text() != Path("gm.html").read_text()
    fight.gm(end=True)
    fight.save("log.jsonl")
    assert "of 731" in run("replay log.jsonl --rounds 1")


def test_an_ended_fights_page_has_meta_only_if_the_gm_asks(run):
    fight = clash(affray.Fight.start(cave("classic", {"meta": PLOT}, meta=PLOT), seed=1))
    fight.gm(end=True)
    fight.save("log.jsonl")
    run("whatif log.jsonl -o branch.jsonl --stat ayla hp=5")
    for name in "log", "branch":
        sent = for_sending(f"{name}.jsonl", None)
        assert (b"mayor" in b"".join(sent), b"731" in sent[0]) == (False, True)
        report = affray.audit(sent)
        assert report.complete
        assert affray.audit(f"{name}.jsonl", head=report.head).sound
        run(f"replay {name}.jsonl --html {name}.html")
        assert Path(f"{name}.html").read_text() == affray.replay_page(sent, side="gm")
        assert for_sending(f"{name}.jsonl", "gm") == f"{name}.jsonl"
    assert compare(sent).changes == ("ayla has hp = 5 (was 900)",)


@pytest.mark.parametrize("side", [None, "spectator"])
def test_a_1x_log_loses_its_meta_too_unless_a_host_has_signed_for_it(side):
    path = Path(__file__).parents[1] / "corpus" / "greatswords-committed-2.jsonl"
    signed = path.read_bytes().splitlines(keepends=True)
    assert for_sending(signed, side) == signed
    unsigned = rewritten(signed, lambda events: events[0].pop("host_key"))
    sent = for_sending(unsigned, side)
    assert [any(one.meta for one in event_of(log[0]).roster) for log in (unsigned, sent)] == [1, 0]
    assert affray.audit(unsigned, head=affray.audit(sent).head).sound


@pytest.mark.parametrize(
    ("keys", "added"),
    [
        ({}, "goblin-101"),
        ({"expect": {"combatants": {"goblin-101": {"hp": 5}}}}, "goblin-101"),
        ({"expect": {"combatants": {"Goblin-4": {"hp": 5}}}}, "goblin-4"),
        ({"rules": {"common_revision": 1}}, "goblin-4"),
    ],
)
def test_a_scripts_newcomer_does_not_count_the_reserves_unless_it_is_named_so(keys, added):
    goblin = {"id": "goblin", "side": "monsters", "hp": 5}
    script = [{"gm": [{"add": goblin | {"count": 1}}]}]
    waiting = goblin | {"count": 3, "reserve": True}
    scenario = affray.load_scenario(cave("classic", (), waiting, rounds=script, **keys))
    assert scenario.rounds[0].gm[0].add.id == added


@pytest.mark.skipif(os.name != "posix", reason="modes are POSIX's")
@pytest.mark.parametrize(
    ("secrets", "mode"),
    [({}, 0o600), ({"hidden": [], "meta": PLOT}, 0o600), ({"hidden": []}, 0o644)],
)
def test_a_file_with_secrets_is_its_owners_alone(run, secrets, mode):
    Path("cave.json").write_text(json.dumps(cave(rules={"max_rounds": 1}, **secrets)))
    run("run cave.json -o log.jsonl")
    run("replay log.jsonl --html gm.html --as gm")
    run("replay log.jsonl --html party.html --as party")
    run("extract log.jsonl -o case.toml")
    affray.Fight.resume("log.jsonl").save("saved.jsonl")
    modes = {path.name: stat.S_IMODE(path.stat().st_mode) for path in Path().iterdir()}
    assert (modes.pop("cave.json"), modes.pop("party.html")) == (0o644, 0o644)
    assert set(modes.values()) == {mode}


def test_a_script_that_is_run_again_with_more_rounds_keeps_the_heads_that_were_posted(run):
    attack = {"declare": {"ayla": {"targets": ["ogre"]}}}
    for rounds in 1, 2:
        Path("cave.json").write_text(json.dumps(cave(seed=7, rounds=[attack] * rounds)))
        run("run cave.json -o log.jsonl --force")
        if rounds == 1:
            head = run("replay log.jsonl --rounds 1").split()[-1]
    assert affray.audit("log.jsonl", head=head).sound


def test_a_player_can_check_a_carry_over_without_meta(host):
    first = host.create(cave("classic", {"meta": PLOT}, hidden=[], meta=PLOT)).fight
    act(host, first, end=True, winner="monsters")
    host.finalize(first)
    sequel = {"ruleset": "classic", "combatants": [{"id": "bob", "side": "party", "hp": 3}]}
    second = host.create(sequel, carry_over=first).fight
    copy = host.export(first, SPECTATOR)
    host.reveal(first)
    for earlier in copy, host.export(first, SPECTATOR):
        assert affray.audit(host.export(second, SPECTATOR), earlier=earlier).joined
