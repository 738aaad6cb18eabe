import json
import re
from pathlib import Path

import pytest
from click.testing import CliRunner

from affray.cli import main

MANUAL = (Path(__file__).parents[2] / "docs" / "bestiaries.md").read_text(encoding="utf-8")
EXAMPLES = dict(re.findall(r"```(\w+)\n(.*?)```", MANUAL, re.DOTALL))
HEADER = "Name,AC,HD,Damage,Move\n"


@pytest.fixture
def bestiary(tmp_path):
    def bestiary(table, *options):
        path = tmp_path / "monsters.csv"
        path.write_text(table, encoding="utf-8")
        return CliRunner().invoke(main, ["bestiary", str(path), *options])

    return bestiary


def test_it_prints_what_the_manual_shows(bestiary):
    result = bestiary(EXAMPLES["csv"])
    assert (result.exit_code, result.stdout, result.stderr) == (0, EXAMPLES["text"], "")


def test_json_is_an_object_for_each_row(bestiary):
    result = bestiary(EXAMPLES["csv"], "--json")
    mudling, stalker, wisp = map(json.loads, result.stdout.splitlines())
    figures = {"name": "Mudling", "ac": 13, "cr": 1, "hp": 3, "damage": "1d6", "speed": 25}
    assert mudling.items() >= figures.items()
    assert "error" not in mudling
    assert (stalker["damage"], stalker["left_out"][0]) == (3 + 3 + 8, "poison")
    assert wisp.keys() == {"name", "error", "place", "from"}
    assert result.exit_code == 0


def test_rows_that_share_a_name_are_shown_as_a_scenario_takes_them(bestiary):
    table = HEADER + "Eel,12,1,1d4,30\nEel,12,2,1d6,30\n"
    assert "\nEel #2  12   2     9     30  1d6" in bestiary(table).stdout
    second = json.loads(bestiary(table, "--json").stdout.splitlines()[1])
    assert (second["name"], second["from"]) == ("Eel", "Eel #2")


def test_a_table_cannot_drive_the_terminal(bestiary):
    table = HEADER + "[red]Eel\x1bc :bat:,12 \x1bc,1,1d4 + \x1bc,30\n,\x1bc,1,1d4,30\n"
    shown = bestiary(table).stdout
    assert "\x1b" not in shown
    assert "[red]Eel" in shown
    assert ":bat:" in shown
    assert "(no name)" in shown


def test_a_file_that_is_no_bestiary(bestiary):
    result = bestiary("Name,HD,Damage\nEel,1,1d4\n", "--json")
    assert (result.exit_code, result.stdout) == (2, "")
    assert "monsters.csv: line 1: the header lacks 'Armor Class'" in result.stderr


def test_pasted_text_comes_on_standard_input_with_its_style():
    pasted = "Bogle: AC 6; MV 60'; HD 1; #AT 1 sling; D 1-4; Save F1; ML 7; SD regenerates"
    result = CliRunner().invoke(main, ["bestiary", "-", "--style", "old", "--json"], input=pasted)
    saves = {"death": 12, "wands": 13, "paralysis": 14, "breath": 15, "spells": 16}
    expected = {"ac": 13, "speed": 20, "damage": "1d4", "range": 160, "routine": ["1d4"]}
    expected |= {"morale": 7, "saves": saves, "abilities": ["regeneration"]}
    assert json.loads(result.stdout).items() >= expected.items()
