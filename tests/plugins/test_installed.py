"""An installed package is found by every part of Affray, and only when it is asked for."""

import json

import pytest

from tests.server.clients import client, create
from tests.server.running import serving

BOXERS = [{"id": "ali", "side": "red", "hp": 99}, {"id": "joe", "side": "blue", "hp": 99}]


@pytest.mark.parametrize(
    ("line", "shown"),
    [
        ("run bout.toml --bot slugger", "haymaker"),
        ("audit bout.jsonl", "sound"),
        ("replay bout.jsonl", "haymaker"),
        ("replay bout.jsonl --html bout.html", "bout.html"),
        ("explain bout.jsonl --round 1", "Punches"),
        ("whatif bout.jsonl --rule heavy=1", "heavy"),
        ("luck bout.jsonl", "ali"),
        ("test bout.jsonl", "1 passed"),
        ("extract bout.jsonl", 'ruleset = "slugfest"'),
        ("odds bout.toml", "joe"),
        ("simulate bout.toml -n 5 --jobs 1 --bot slugger", "won by red"),
        ("import bout.jsonl --store sqlite:fights.db", "1"),
    ],
    ids=lambda value: value.split()[0],
)
def test_a_command_finds_it_and_loads_no_other(site, line, shown):
    assert shown in site.affray(line)
    assert site.imports().keys() == {"slugfest"}


def test_the_terminal_offers_what_it_describes(site):
    typed = "help\nattack joe haymaker\nquit\n"
    shown = site.affray("play bout.toml --bot blue=slugger -o played.jsonl", typed=typed)
    assert "Regain 1d4 hit points." in shown
    declared = '"actor":"ali","declaration":{"targets":["joe"],"options":{"haymaker":true}}'
    assert declared in (site.home / "played.jsonl").read_text()


def test_a_host_on_standard_input_finds_it(site):
    scenario = {"ruleset": "slugfest", "combatants": BOXERS}
    asked = {"op": "create", "scenario": scenario, "bots": {"red": "slugger", "blue": "random"}}
    answer = site.affray("stdio --store memory:", typed=json.dumps(asked) + "\n")
    assert json.loads(answer)["result"]["fight"]
    assert site.imports().keys() == {"slugfest"}


@pytest.mark.parametrize("line", ["--help", "run --help", "run troll", "simulate fighter -n 2"])
def test_a_command_that_needs_no_plugin_loads_none(site, line):
    site.affray(line)
    assert not site.imports()


def test_a_misspelling_is_answered_with_its_name_and_no_import(site):
    (site.home / "typo.toml").write_text('ruleset = "slugfist"\ncombatants = []')
    assert "slugfest" in site.affray("run typo.toml", status=2)
    assert not site.imports()


def test_workers_that_are_spawned_find_it(site):
    program = (
        "import multiprocessing, sys; from affray.cli import main\n"
        "multiprocessing.set_start_method('spawn'); main(sys.argv[1:])"
    )
    line = "simulate bout.toml -n 200 --bot red=slugger --json --jobs"
    spawned = site.python("-c", program, *line.split(), 2)
    assert len(site.imports()["slugfest"]) > 1
    assert spawned.splitlines()[-1] == site.affray(f"{line} 1").splitlines()[-1]


def test_the_server_and_its_workers_find_it(site, monkeypatch):
    for name, value in site.variables.items():
        monkeypatch.setenv(name, value)
    with serving() as server, client(server.url) as http:
        assert not site.imports()
        scenario = {"ruleset": "slugfest", "combatants": BOXERS}
        table = create(http, scenario, bots={"blue": "slugger"})
        assert "haymaker" in table.get("red", "menu", actor="ali").json()["options"]
        declaration = {"targets": ["joe"], "haymaker": True}
        table.send("red", "declare", actor="ali", declaration=declaration).raise_for_status()
        assert site.imports() == {"slugfest": {server.process.pid}}
        assert "Punches" in table.get("gm", "replay").raise_for_status().text
        assert len(site.imports()["slugfest"]) == 2


def test_the_pytest_plugin_finds_it_with_no_conftest(site):
    (site.home / "pytest.ini").write_text("[pytest]\naffray_paths = fights\n")
    (site.home / "fights").mkdir()
    site.affray("extract bout.jsonl -o fights/bout.toml")
    (site.home / "bout.jsonl").rename(site.home / "fights" / "bout.jsonl")
    others = [f"-pno:{name}" for name in ("benchmark", "hypothesispytest", "xdist", "anyio")]
    assert "2 passed" in site.python("-m", "pytest", *others)
    assert site.imports().keys() == {"slugfest"}
