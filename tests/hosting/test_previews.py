"""A declaration's path, reach and area, as a host works them out."""

from affray.hosting import GM
from tests.hosting.tables import refused

WEAPONS = [{"name": "sword", "damage": 6}, {"name": "pike", "damage": 6, "reach": 10}]


def field(host, there, **more):
    ayla = {"id": "ayla", "side": "party", "at": [0, 0], "abilities": ["fire_breath", "bless"]}
    both = [ayla, {"id": "orc", "side": "raiders", "at": there}]
    combatants = [one | {"hp": 9, "weapons": WEAPONS} for one in both]
    scenario = {"ruleset": "classic", "packs": ["basic"], "combatants": combatants, **more}
    fight = host.create(scenario).fight

    def preview(who="party", **declaration):
        command = {"type": "declare", "actor": "ayla", "declaration": declaration}
        return host.preview(fight, who, command)

    return fight, preview


def test_a_walk_on_open_ground_ends_where_the_weapon_reaches(host):
    fight, preview = field(host, [5, 2])
    before = host.export(fight, GM)
    sword, pike = preview(targets=["orc"]), preview(targets=["orc"], weapon="pike")
    assert (sword.path, sword.arrives) == ([(0, 0), (1, 1), (2, 2), (3, 2), (4, 2)], True)
    assert (pike.path[-1], len(sword.reach), len(pike.reach)) == ((3, 2), 3 * 3, 5 * 5)
    staying = preview(targets=["orc"], stay=True)
    assert (staying.path, staying.arrives) == ([(0, 0)], False)
    assert preview(action="move", to=[-9, 0]).path[-1] == (-6, 0)
    assert host.export(fight, GM) == before


def test_a_walk_goes_round_a_wall_that_also_stops_a_reach(host):
    _, preview = field(host, [2, 0], ground={"rows": ["...", ".#.", ".#."]})
    assert preview(targets=["orc"]).path == [(0, 0), (0, 1), (0, 2), (1, 2), (2, 2), (2, 1)]
    assert preview(targets=["orc"], stay=True).reach == [(0, 0), (0, 1)]


def test_an_area_holds_those_whom_the_ability_is_for(host):
    _, preview = field(host, [6, 1])
    cone = preview(ability="fire_breath", to=[1, 0])  # 90 ft long, and 30 ft wide at its end
    assert [at for at in cone.area if at[0] in (5, 6)] == [(6, -1), (5, 0), (6, 0), (6, 1)]
    assert (max(x for x, _ in cone.area), cone.caught) == (18, ["orc"])
    burst = preview(ability="bless")
    assert (len(burst.area), burst.reach, burst.caught) == (9 * 9, [], ["ayla"])


def test_it_is_checked_as_the_declaration_would_be(host):
    _, preview = field(host, [2, 1])
    with refused("not_yours"):
        preview("raiders")
    with refused("bad_target"):
        preview(targets=["ayla"])
