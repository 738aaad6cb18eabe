"""K2: d20 + CR + ability + magic + the weapon's bonus, against AC."""

import pytest

from tests.rules.table import SWORD, attack, ayla, classic, orc, rat, refused, rolls, turn


def hits(face, attacker=None, target=None, gm=(), **declared):
    """Whether Ayla, who has the initiative, is then asked for damage."""
    fight = classic.start([attacker or ayla(), target or orc()])
    for act in gm:
        fight.gm(**act)
    fight.declare("ayla", targets=["orc"], **declared)
    fight.declare("orc")
    for who, shown in ("ayla", 6), ("orc", 1), ("ayla", face):
        fight.roll(who, shown)
    return fight.pending[0].purpose == "damage"


def test_a_total_that_equals_the_ac_hits():
    assert [hits(face, target=orc(ac=15)) for face in (14, 15, 16)] == [False, True, True]


def test_every_bonus_counts_once():
    strong = ayla(cr=1, ability=2, magic=4, weapons=[SWORD | {"bonus": 8}])  # 15 in all
    assert [hits(face, strong, orc(ac=20)) for face in (4, 5)] == [False, True]


def test_a_natural_20_always_hits():
    assert [hits(face, target=orc(ac=40)) for face in (19, 20)] == [False, True]


def test_a_natural_1_never_does():
    assert [hits(face, ayla(cr=30)) for face in (1, 2)] == [False, True]


@pytest.mark.parametrize(
    ("stats", "least"), [({"hit_dice": 3}, 7), ({"class": "mage", "level": 5}, 8)]
)
def test_cr_comes_as_in_greatswords(stats, least):
    assert [hits(face, ayla(**stats)) for face in (least - 1, least)] == [False, True]


def test_a_condition_adds_to_the_roll():
    blind = [{"effect": "blind", "target": "ayla"}]
    assert [hits(face, gm=blind) for face in (13, 14)] == [False, True]


def test_a_condition_adds_to_ac():
    prone = {"gm": [{"effect": "prone", "target": "orc"}]}
    script = prone | turn(ayla=attack("orc", dice=[6, 8, 3]), orc=rolls(1))
    assert classic([ayla(), orc()], script, effects={"prone": {"defense": -2}}).hp["orc"] == 17


def test_the_gms_modifier_adds_to_the_roll():
    assert [hits(face, modifier=-2) for face in (11, 12)] == [False, True]


def test_an_attack_has_one_target():
    with refused("too_many_targets"):
        classic.start([ayla(), orc(), rat()]).declare("ayla", targets=["orc", "rat"])
