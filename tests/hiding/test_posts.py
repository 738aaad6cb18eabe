"""`affray replay --rounds --as --format`."""

import json
import re
from base64 import b64decode

import pytest
from click.testing import CliRunner
from markdown_it import MarkdownIt

import affray
from affray.cli import main
from affray.cli.options import read_rounds
from tests.hiding.ambushes import cave, clash

NAME = (
    "1. **@everyone** <@123> [x](http://evil.example) :skull: #general `a` ||b|| www.evil.example"
)


@pytest.fixture
def replay(tmp_path):
    def run(fight, *flags, status=0):
        fight.save(tmp_path / "log.jsonl", overwrite=True)
        result = CliRunner().invoke(main, ["replay", str(tmp_path / "log.jsonl"), *flags])
        assert result.exit_code == status, result.output
        return result.output

    return run


def test_a_post_has_just_its_rounds_and_no_secret(replay):
    fight = clash(affray.Fight.start(cave(), seed="sesame"), 2)
    fight.gm(note="hush", private=True)
    clash(fight).declare("ogre", action="retreat")
    post = replay(fight, "--rounds", "3-", "--as", "party", "--format", "markdown")
    assert re.findall(r"\*\*Round (\d)\*\*", post) == ["3", "4"]
    assert "ogre: hurt" in post
    assert not re.search("sesame|hush|retreat|AC 11|4 CR|of 731", post)
    whole = replay(fight, "--rounds", "3-", "--as", "gm")
    assert all(word in whole for word in ("hush", "retreat", "AC 11", "4 CR", "of 731"))


@pytest.mark.parametrize("hidden", [[], ["monsters"]])
@pytest.mark.parametrize("side", ["party", "monsters", "spectator"])
def test_its_head_holds_the_log_to_that_round(replay, side, hidden):
    fight = clash(affray.Fight.start(cave(hidden=hidden), seed=1), 3)
    head = replay(fight, "--rounds", "2", "--as", side).split()[-1]
    third = [n for n, event in enumerate(fight.events, 1) if event.type == "declarations_asked"][2]
    assert affray.audit(fight.lines, head).head_line == third - 2
    other = clash(affray.Fight.start(cave(ogre={"hp": 741}, hidden=hidden), seed=1), 3)
    assert not affray.audit(other.lines, head).sound


def test_a_rewound_round_is_told_as_last_played(replay):
    fight = clash(affray.Fight.start(cave(), seed=1), 2)
    fight.gm(rewind=1)
    fight.declare("ayla"), fight.declare("ogre")
    assert "attacks" not in replay(fight, "--rounds", "1", "--as", "party")
    assert "no round 3" in replay(fight, "--rounds", "3", status=2)


@pytest.mark.parametrize("form", ["markdown", "text"])
def test_names_stay_text(replay, form):
    fight = clash(affray.Fight.start(cave(ogre={"name": NAME}), seed=1))
    post = replay(fight, "--rounds", "1", "--as", "party", "--format", form)
    assert not re.search(r"@everyone|<@1|://|www\.e|:skull:|#general|\|\||x\]\(", post)
    if form == "markdown":
        page = MarkdownIt().render(post)
        assert set(re.findall(r"<(\w+)", page)) == {"p", "strong", "ul", "li", "code"}
        assert (page.count("<strong>"), page.count("<code>")) == (1, 1)
        post = page.replace("&lt;", "<").replace("&gt;", ">")
    assert f"{NAME} attacks ayla." in post.replace("\N{ZERO WIDTH SPACE}", "")


@pytest.mark.parametrize(("flags", "most"), [(["--split"], 2000), (["--split", "200"], 200)])
def test_a_long_post_is_split_and_loses_nothing(replay, flags, most):
    fight = affray.Fight.start(cave(), seed=1)
    fight.gm(note="😀*" * 900 + " and so on" * 100)
    asked = clash(fight, 9), "--as", "party", "--format", "markdown"
    messages = json.loads(replay(*asked, "--json", *flags))["messages"]
    assert max(len(message.encode("utf-16-le")) // 2 for message in messages) <= most
    assert re.sub(r"[\s-]", "", "".join(messages)) == re.sub(r"[\s-]", "", replay(*asked))


@pytest.mark.parametrize(
    "flags", [["--rounds", "x"], ["--rounds", "2-1"], ["--as", "prty"], ["--split", "--line", "3"]]
)
def test_bad_flags_are_refused(replay, flags):
    assert "Error" in replay(clash(affray.Fight.start(cave())), *flags, status=2)


def test_a_page_and_a_result_can_be_a_sides_too(replay, tmp_path):
    fight = clash(affray.Fight.start(cave(), seed=1))
    assert json.loads(replay(fight, "--as", "party", "--json"))["combatants"]["ogre"]["hp"] is None
    replay(fight, "--as", "party", "--html", str(tmp_path / "page.html"))
    assert (tmp_path / "page.html").exists()


@pytest.mark.parametrize(
    ("given", "rounds"),
    [("2", "2"), ("2-", "23"), ("-2", "12"), ("1 to 2", "12"), ("2:3", "23"), ("2..3", "23")],
)
def test_rounds_are_named_as_for_extract(replay, given, rounds):
    post = replay(clash(affray.Fight.start(cave(), seed=1), 2), "--rounds", given)
    assert "".join(re.findall(r"^Round (\d)$", post, re.MULTILINE)) == rounds


def test_two_numbers_are_not_read_as_one():
    with pytest.raises(affray.BadInput, match="'3 5' is not a round or a range"):
        read_rounds("3 5")


def test_a_page_has_the_seed_only_when_no_dice_are_to_come():
    def has_seed(**options):
        page = affray.replay_page(fight.lines, **options)
        return b"dice to come" in b64decode(re.search(r'"log":"(.*?)"', page)[1])

    fight = affray.Fight.start("fighter", seed="dice to come")
    assert has_seed(side="gm")
    assert not has_seed()
    fight.concede("party")
    assert has_seed()


@pytest.mark.parametrize("dice", [{"seed": 1}, {"dice": "entered"}])
def test_what_is_sent_of_an_open_fight_has_no_undisclosed_declaration(dice):
    fight = affray.Fight.start("fighter", **dice)
    fight.declare("orc", action="hold", note="a trap for Ayla")
    assert "a trap for Ayla" not in affray.replay_page(fight.lines)
    assert "a trap for Ayla" in affray.replay_page(fight.lines, side="gm")
