"""Paths against networkx, sight against Shapely, and what holds in every fight on a map."""

import pickle
from collections import Counter
from itertools import pairwise, product

import networkx as nx
import pytest
import shapely
from hypothesis import Phase, assume, given, settings
from hypothesis import strategies as st

import affray
from affray.engine.ground import Goal, walk, way_out, way_to, way_to_enemy
from affray.engine.maps import Map
from affray.events.commands import Command
from affray.events.consequences import Lapsed, Moved, StatusChanged
from affray.events.ground import Ground
from affray.replays.folding import states
from tests.dungeons import RULESETS
from tests.maps import played, playing
from tests.rules.table import ayla, combatant, orc, rat, steps

ORDER = [(0, 1), (1, 0), (0, -1), (-1, 0), (1, 1), (1, -1), (-1, -1), (-1, 1)]  # as in M3
# The draws are seeds, which do not shrink.
steady = settings(deadline=None, derandomize=True, database=None, phases=[Phase.generate])


@st.composite
def drawn_rows(draw, most=12):
    rng = draw(st.randoms(use_true_random=True))
    width, height = rng.randint(3, most), rng.randint(3, most)
    marks = "." * rng.randint(6, 20) + "###+/~~="
    return tuple("".join(rng.choices(marks, k=width)) for _ in range(height))


def marks_of(rows):
    return {(x, y): mark for y, row in enumerate(rows[::-1]) for x, mark in enumerate(row)}


def open_squares(rows):
    return [at for at, mark in marks_of(rows).items() if mark not in "#+"]


def graph_of(rows):
    marks, graph = marks_of(rows), nx.DiGraph()
    graph.add_nodes_from(open_squares(rows))
    for (x, y), (dx, dy) in product(list(graph), ORDER):
        if all(at in graph for at in [(x + dx, y + dy), (x + dx, y), (x, y + dy)]):
            graph.add_edge((x, y), (x + dx, y + dy), weight=1 + (marks[x + dx, y + dy] in "~="))
    return graph


def best_path(graph, start, ends, toward):
    """M3, from the manual."""
    ends = {at for at in ends if at in graph}
    left = nx.multi_source_dijkstra_path_length(graph.reverse(copy=False), ends) if ends else {}
    if start not in left:
        return None
    path, at = [], start
    while left[at]:
        beside = [(at[0] + dx, at[1] + dy) for dx, dy in ORDER]
        best = [
            to
            for to in beside
            if to in graph[at] and graph[at][to]["weight"] + left[to] == left[at]
        ]
        at = min(best, key=lambda to: (to[0] - toward[0]) ** 2 + (to[1] - toward[1]) ** 2)
        path.append(at)
    return path


def apart(one, other):
    return max(abs(one[0] - other[0]), abs(one[1] - other[1]))


@settings(steady, max_examples=40)
@given(drawn_rows(most=9))
def test_sight_is_symmetric_and_agrees_with_geometry(rows):
    solid = [at for at, mark in marks_of(rows).items() if mark in "#+"]
    boxes = shapely.union_all([shapely.box(x - 0.5, y - 0.5, x + 0.5, y + 0.5) for x, y in solid])
    # Grown and then shrunk a little more: walls that touch are joined, and a lone corner is spared.
    walls, map = boxes.buffer(0.01, join_style="mitre").buffer(-0.012), Map(Ground(rows))
    for one, other in product(open_squares(rows), repeat=2):
        if one < other:
            is_clear = not walls.intersects(shapely.LineString([one, other]))
            assert map.sees(one, other) == map.sees(other, one) == is_clear


@settings(steady, max_examples=40)
@given(drawn_rows(most=36), st.randoms(use_true_random=True))
def test_many_who_share_a_search_each_get_the_best_path(rows, rng):
    assume(len(squares := open_squares(rows)) > 8)
    goal, *starts = rng.sample(squares, 8)
    roster = [orc(*goal), *(combatant(f"w{n}", "party", *at) for n, at in enumerate(starts))]
    state, graph = steps.start(roster, ground={"rows": rows}).state, graph_of(rows)
    for number, start in enumerate(starts):
        way = way_to(state, state.combatants[f"w{number}"], Goal(goal))
        assert (way.path if way and not way.door else None) == best_path(graph, start, [goal], goal)


@settings(steady, max_examples=200)
@given(drawn_rows(), st.randoms(use_true_random=True), st.sampled_from([0, 5, 10, 15]))
def test_a_walk_is_the_best_path_round_enemies_to_a_free_square(rows, rng, feet):
    assume(len(squares := open_squares(rows)) > 8)
    start, goal, *others = rng.sample(squares, 8)
    enemies, friends = others[:3], others[3:]
    # They sleep, so that none stops the walker by being next to it.
    roster = [
        combatant(f"e{n}", "foes", *at, conditions={"asleep": 9}) for n, at in enumerate(enemies)
    ]
    roster += [combatant(f"f{n}", "party", *at) for n, at in enumerate(friends)]
    rules = {"ground": {"rows": rows, "per_square": 1}, "effects": {"asleep": {"helpless": True}}}
    state = steps.start([ayla(*start, speed=1000), *roster], **rules).state
    near = [at for at in squares if apart(at, goal) * 5 <= feet and state.map.sees(at, goal)]
    assume(start not in near)
    graph = graph_of(rows)
    graph.remove_nodes_from(enemies)
    graph.remove_nodes_from(at for at in friends if any(apart(at, one) == 1 for one in enemies))
    ends = [at for at in near if at not in friends and (at != goal or not feet)]
    events = list(walk(state, state.combatants["ayla"], Goal(goal, feet)))
    if path := best_path(graph, start, ends, goal):
        assert [list(move.path or [move.to]) for move in events] == [path]
    else:  # it says why, unless it has got there between friends and sleepers
        assert isinstance(events[-1], Lapsed) or events[-1].to in ends


def test_a_bot_is_told_the_nearest_enemy_by_path_and_the_door_to_open():
    rows = [".#.....", ".#.###+", "...#>+."]
    fight = steps.start([ayla(2, 2), orc(0, 2), rat(5, 2)], ground={"rows": rows})
    state, me = fight.state, fight.state.combatants["ayla"]
    assert (way_to_enemy(state, me).enemy.id, way_to_enemy(state, me).feet) == ("rat", 15)
    assert way_out(state, me).door == (6, 1)
    fight.gm(open=[6, 1])
    assert way_out(state, me).door == (5, 0)
    fight.gm(square=[5, 0], mark="#")
    assert way_out(state, me) is None
    assert pickle.loads(pickle.dumps(state.map)) == state.map


fights = given(st.integers(0, 10**6), st.sampled_from(RULESETS))


@settings(steady, max_examples=45)
@fights
def test_nobody_is_ever_in_a_wall_or_where_there_is_no_room(number, ruleset):
    for fight in playing(number, ruleset=ruleset):
        map, everyone = fight.state.map, fight.state.combatants.values()
        marks = marks_of(map.rows)
        assert all(marks[who.at] not in "#+" for who in everyone if who.status != "fled")
        standing = [who for who in everyone if who.stands]
        counts = Counter(who.at for who in standing)
        assert max(counts.values(), default=0) <= (map.per_square or 99)
        assert len({(who.at, who.side) for who in standing}) == len(counts)
        full = [at for at, count in counts.items() if count == map.per_square]
        assert fight.state.full == sum(1 << map.index(at) for at in full)
    assert affray.audit(fight.lines).sound
    assert affray.replay(fight.lines) == fight.state


@settings(steady, max_examples=45)
@fights
def test_every_move_is_by_legal_steps_and_every_flight_by_a_way_out(number, ruleset):
    spent = Counter()
    for _, event, state in states(played(number, ruleset=ruleset, gm=False).lines):
        if isinstance(event, Moved) and event.steps and event.gait != "aside":
            graph, path = graph_of(state.map.rows), [event.origin, *(event.path or [event.to])]
            cost = sum(graph[at][to]["weight"] for at, to in pairwise(path))
            assert (len(path) - 1, path[-1]) == (event.steps, event.to)
            if event.gait in ("walk", "flee", "run"):
                assert cost == (event.cost or event.steps)
                spent[state.round, event.who] += cost
                assert spent[state.round, event.who] <= max(
                    state.combatants[event.who].speed // 5, 2
                )
        elif isinstance(event, StatusChanged) and event.status == "fled":
            assert state.map.mark(state.combatants[event.who].at) == ">"


@pytest.mark.parametrize("number", range(6))
def test_a_fight_on_a_map_resumes_after_any_command(number):
    fight = played(number, ruleset=RULESETS[number % 3], dice="entered")
    commands = [(at, event) for at, event in enumerate(fight.events) if isinstance(event, Command)]
    for at, command in commands[1::2]:
        resumed = affray.Fight.resume(fight.lines[:at])
        if len(resumed.lines) == at:  # else nobody could declare, and it has gone on by itself
            resumed.send(command)
        assert len(resumed.lines) > at
        assert resumed.lines == fight.lines[: len(resumed.lines)]
