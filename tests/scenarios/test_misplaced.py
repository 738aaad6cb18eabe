"""Mistakes in a scenario's shape are told with their mend."""

import pytest

import affray
from tests.scripts import duel


def armed(**weapon):
    return duel(ayla={"weapons": {"name": "pike", "damage": 6, **weapon}})


@pytest.mark.parametrize(
    ("scenario", "ending"),
    [
        (duel(orc={"Seed": 7}), "`seed` goes at the top, which in TOML is before any [heading]."),
        (duel({"seed": 7}), "`seed` goes at the top, which in TOML is before any [heading]."),
        (duel(criticals=True), "`criticals` goes in the `rules` of `classic` or `greatswords`."),
        (duel(rules={"passive": 3}), "`passive` goes in the `rules` of `steps`."),
        (duel(max_rounds=3), "`max_rounds` goes in `rules`."),
        (duel(dodge=3), "`dodge` goes in a combatant."),
        (duel(orc={"damage": 3}), "`damage` goes in one of `weapons`."),
        (armed(magic=1), "`magic` goes in a combatant."),
        (duel({"declare": {"orc": {"attack": "ayla"}}}), "did you mean 'targets'?"),
        (duel(orc={"sped": 3}), "did you mean 'speed'?"),
        (duel(combatants={"ayla": {"hp": 3}}), "each under [[combatants]])"),
        (duel(orc={"weapons": "axe"}), "(such as 'name' and 'damage') and values, but found 'axe'"),
        (armed(reach=35), "reach: the limit is 30 ft; give a missile weapon a `range`"),
        (armed(reach=-5), "the next square is 5 ft away; give 5 or more"),
    ],
)
def test_the_message_ends_with_the_mend(scenario, ending):
    with pytest.raises(affray.BadInput) as caught:
        affray.load_scenario(scenario)
    assert str(caught.value).endswith(ending)
