"""The PettingZoo environment: its protocol, its masks, what it hides, and its logs."""

from random import Random
from runpy import run_path

import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence
from pettingzoo.test import api_test, parallel_api_test, parallel_seed_test
from pettingzoo.utils import parallel_to_aec

import affray
from affray.engine.commands.listing import declarations_for
from affray.engine.hiding.sight import Sights
from affray.events.codec import encode
from affray.pettingzoo import parallel_env
from tests.plugins.packages import EXAMPLE, Skirmish, Slugfest, own_rulesets

SWORD = {"name": "sword", "damage": "1d8"}


def duel(ruleset="classic", *more, ayla=(), orc=(), **keys):
    combatants = [
        {"id": "ayla", "side": "party", "hp": 12, "weapons": [SWORD], **dict(ayla)},
        {"id": "orc", "side": "raiders", "hp": 12, "weapons": [SWORD], **dict(orc)},
    ]
    return {"ruleset": ruleset, "combatants": [*combatants, *more], **keys}


def wolf(**keys):
    return {"id": "wolf", "side": "raiders", "hp": 5, "reserve": 3, **keys}


SCENARIOS = {
    "choices": "troll",
    "a map and spells": "lair",
    "doors": "doorway",
    "own turns": duel(rules={"turns": "own"}),
    "two asks a turn": duel("skirmish"),
    "a plug-in's choice": duel("slugfest"),
    "secrets": duel("greatswords", wolf(), orc={"hp": "3d8"}, hidden=["raiders"]),
}
each_scenario = pytest.mark.parametrize("scenario", SCENARIOS.values(), ids=SCENARIOS)


@pytest.fixture(autouse=True)
def _plug_ins():
    with own_rulesets():
        affray.register(Skirmish)
        affray.register(Slugfest)
        yield


def legal(observation):
    return observation["action_mask"].nonzero()[0]


def at_random(env, seed, most=40):
    """The observations of an episode, each before its step."""
    luck, (observations, infos) = Random(seed), env.reset(seed=seed)
    for _ in range(most):
        if env.agents:
            yield observations, infos
            actions = {who: luck.choice(legal(observations[who])) for who in env.agents}
            observations, *_, infos = env.step(actions)


def named(env, who, observations):
    return dict(zip(env.observation_names(who), observations[who]["observation"], strict=True))


def offered(env, who, observations):
    return {env.action_names(who)[number] for number in legal(observations[who])}


def step(env, **actions):
    return env.step({who: env.action_names(who).index(name) for who, name in actions.items()})


@each_scenario
def test_pettingzoos_own_tests(scenario, recwarn):
    parallel_api_test(parallel_env(scenario), num_cycles=25)
    assert not recwarn.list
    parallel_seed_test(lambda: parallel_env(scenario), num_cycles=20)


@pytest.mark.filterwarnings("ignore::UserWarning")  # advice, such as on agents' names
@each_scenario
def test_as_an_environment_of_turns(scenario):
    api_test(parallel_to_aec(parallel_env(scenario)), num_cycles=10)


@each_scenario
def test_an_episode_is_a_log_that_audits(scenario, tmp_path):
    env = parallel_env(scenario)
    for seed in range(3):
        for observations, _ in at_random(env, seed):
            assert all(observations[who] in env.observation_space(who) for who in env.agents)
        env.fight().save(log := tmp_path / f"{seed}.jsonl")
        report = affray.audit(log)
        assert (report.sound, report.complete) == (True, not env.agents)
        assert affray.replay(log).result() == env._table.state.result()


def allowed(agent):
    return {number: agent.legal.answer(number) for number in agent.legal.by_number}


@each_scenario
def test_a_mask_has_just_what_the_engine_lists(scenario):
    env = parallel_env(scenario)
    for seed in range(2):
        for observations, infos in at_random(env, seed, most=12):
            fight = env.fight()
            assert {who for who in infos if infos[who]["asked"]} == {r.actor for r in fight.pending}
            for request in fight.pending:
                meant = allowed(env._agents[request.actor])
                assert sorted(meant) == list(legal(observations[request.actor]))
                if request.kind == "choose":
                    assert infos[request.actor]["answers"] == request.options
                    continue
                seen = Sights().of_actor(fight.state, request.actor)
                listed = {encode(one): one for one in declarations_for(seen, request.actor)}
                found = set(map(encode, meant.values()))
                assert found <= listed.keys()
                assert all(listed[one].to for one in listed.keys() - found)


@pytest.mark.parametrize("ruleset", ["greatswords", "steps", "classic"])
@pytest.mark.parametrize("more", [[], [wolf(reserve=2, hp=12)]], ids=["two", "three"])
def test_what_is_kept_for_a_position_is_what_would_be_listed_anew(ruleset, more):
    env = parallel_env(duel(ruleset, *more))
    for seed in range(30):
        for _ in at_random(env, seed, most=8):
            state = env._table.state
            for who in state.awaited:
                agent, seen = env._agents[who], Sights().of_actor(state, who)
                rows = agent.observer.rows_in(seen, agent.first_rows)
                anew = agent.actions._declarations(seen, seen.combatants[who], rows)
                assert allowed(agent) == anew
    assert env._agents["ayla"].actions._known


def test_actions_do_what_they_are_named():
    bo = {"id": "bo", "side": "party", "hp": 5, "at": [0, 1]}
    scenario = duel(
        "greatswords",
        bo,
        ayla={"at": [0, 0], "cr": 3},
        orc={"at": [20, 0]},
        rules={"split_defense": True},
    )
    env = parallel_env(scenario)
    observations, _ = env.reset(seed=1)
    assert "attack sword row 1" not in offered(env, "ayla", observations)  # which is Bo
    for value in True, 1:
        env.reset(seed=1)
        attack = f"attack sword row 2 defend={str(value).lower()}"
        observations, *_ = step(env, ayla=attack, bo="move n", orc="move row 1")
        ayla, bo, orc = (e for e in env.fight().events if isinstance(e, affray.events.Declare))
        by_id = {one.actor: one.declaration for one in (ayla, bo, orc)}
        assert by_id["ayla"].targets == ("orc",)
        assert by_id["ayla"].defend is value
        assert (by_id["bo"].to, by_id["orc"].to) == ((0, 7), (1, 0))
    seen = named(env, "bo", observations)
    assert (seen["round"], seen["row 0 y"], seen["row 1 hp"], seen["row 2 ally"]) == (2, 7, 12, 0)


def test_one_who_is_not_asked_can_only_hold_and_a_wrong_action_is_the_default():
    env = parallel_env(duel(rules={"turns": "own", "max_rounds": 1}))
    observations, infos = env.reset(seed=1)
    [idle] = [who for who in infos if not infos[who]["asked"]]
    assert offered(env, idle, observations) == {"hold"}
    step(env, ayla="answer 3", orc="answer 3")
    _, rewards, terminated, truncated, _ = env.step({})
    declares = [e for e in env.fight().events if isinstance(e, affray.events.Declare)]
    assert [one.by for one in declares] == ["default", "default"]
    assert (rewards["ayla"], terminated["ayla"], truncated["ayla"]) == (0, False, True)


def test_the_whole_side_is_rewarded_even_its_fallen():
    bo = {"id": "bo", "side": "party", "hp": 0, "max_hp": 5, "down": True}
    env = parallel_env(duel("classic", bo))
    env.reset(seed=1)
    _, rewards, terminated, truncated, _ = step(env, ayla="hold", orc="retreat")
    assert rewards == {"ayla": 1, "bo": 1, "orc": -1}
    assert (all(terminated.values()), any(truncated.values()), env.agents) == (True, False, [])
    with pytest.raises(affray.Refused, match="reset"):
        env.step({})


def test_a_seed_settles_every_later_episode_and_each_has_dice_of_its_own():
    def hit_points(seed):
        env = parallel_env(duel(orc={"hp": "1d1000"}, hidden=["raiders"]))
        resets = [env.reset(seed=seed), env.reset(), env.reset()]
        return [named(env, "orc", observations)["row 0 hp"] for observations, _ in resets]

    assert hit_points(1) == hit_points(np.int64(1)) != hit_points(2)
    assert len(set(hit_points(1))) > 1


def idle(view, request):
    return request.default if request.kind == "choose" else affray.Declaration()


def watched(scenario, steps=2, **keys):
    """All that Ayla is given while everyone holds."""
    env = parallel_env(scenario, **keys)
    given = [env.reset(seed=1), *(step(env, ayla="hold") for _ in range(steps))]
    ayla = [tuple(part["ayla"] for part in one) for one in given]
    return tuple(env.action_names("ayla")), tuple(env.observation_names("ayla")), *ayla


@pytest.mark.parametrize("ruleset", ["greatswords", "steps", "classic"])
@pytest.mark.parametrize(
    "secret",
    [
        {"hp": 99},
        {"ac": 19, "attack": 7},
        {"speed": 60},
        {
            "weapons": [
                {"name": "sword", "damage": "2d8"},
                {"name": "bow", "damage": 6, "range": 90},
            ]
        },
        {"abilities": ["sleep"], "items": ["healing_potion"]},
    ],
    ids=lambda secret: next(iter(secret)),
)
def test_hidden_figures_change_nothing_that_an_agent_is_given(ruleset, secret):
    one, other = (
        watched(duel(ruleset, orc=orc, hidden=["raiders"], packs=["basic"]), bots={"orc": idle})
        for orc in ({}, secret)
    )
    assert data_equivalence(one, other, exact=True)


def test_figures_that_are_not_hidden_do():
    assert not data_equivalence(watched(duel()), watched(duel(orc={"hp": 99})), exact=True)


def test_a_reserve_shows_only_once_it_enters():
    plain, ambush = duel(hidden=["raiders"]), duel("classic", wolf(), hidden=["raiders"])
    assert data_equivalence(watched(plain, 1), watched(ambush, 1), exact=True)
    assert not data_equivalence(watched(plain, 2), watched(ambush, 2), exact=True)
    env = parallel_env(ambush)
    observations, _ = env.reset(seed=1)
    assert not observations["wolf"]["observation"].any()
    env.step({})
    observations, *_ = env.step({})
    assert "attack sword row 2" in offered(env, "ayla", observations)
    assert "attack unarmed row 2" in offered(env, "wolf", observations)


def test_a_crowd_that_joins_gives_its_rows_to_the_nearest():
    pack = [wolf(id=f"wolf{number}", reserve=2, at=[20 - number, 0]) for number in range(10)]
    env = parallel_env(
        duel("classic", *pack, ayla={"at": [0, 0]}, orc={"at": [1, 0]}), bots={"raiders": idle}
    )
    env.reset(seed=1)
    seen = named(env, "ayla", step(env, ayla="hold")[0])
    assert [seen[f"row {row} x"] for row in range(2, 10)] == list(range(11, 19))
    assert "row 10 x" not in seen


def test_the_summoned_can_be_seen_and_attacked():
    call = {"whom": "self", "does": [{"summon": {"name": "Snake", "hp": 4, "damage": "1d4"}}]}
    env = parallel_env(duel(orc={"abilities": ["call"]}, rules={"abilities": {"call": call}}))
    env.reset(seed=1)
    observations, *_ = step(env, ayla="hold", orc="use call")
    assert "attack sword row 2" in offered(env, "ayla", observations)


def test_a_bots_blind_declaration_does_not_show():
    armed = duel(orc={"weapons": [SWORD, {"name": "pike", "damage": 6, "reach": 10}]})
    one, other = (
        watched(armed, 0, bots={"orc": bot})
        for bot in (idle, lambda *_: affray.Declaration(targets=("ayla",), weapon="pike"))
    )
    assert data_equivalence(one, other, exact=True)


def test_an_episode_may_be_over_before_an_agent_is_asked():
    scenario = duel(ayla={"conditions": ["stun"]}, rules={"max_rounds": 2})
    env = parallel_env(scenario, bots={"raiders": idle})
    _, infos = env.reset(seed=1)
    assert (env.agents, infos["ayla"]["asked"]) == (["ayla"], False)
    assert env.step({"ayla": 0})[3] == {"ayla": True}


@pytest.mark.parametrize(
    ("slip", "message"),
    [
        (lambda: parallel_env(duel(), bots={"ork": "random"}), "did you mean 'orc'"),
        (lambda: parallel_env(duel(), bots=dict.fromkeys(["party", "orc"], idle)), "leave someone"),
        (lambda: parallel_env(duel(), bots="random"), "bots"),
        (lambda: parallel_env(duel(), rows=1), "rows: this fight needs 2 or more"),
        (lambda: parallel_env(duel()).fight(), "call `reset`"),
    ],
)
def test_slips(slip, message):
    with pytest.raises(affray.AffrayError, match=message):
        slip()


@pytest.mark.parametrize("actions", [{"ayal": 0}, {"ayla": "hold"}, {"ayla": 0, "orc": 1.5}])
def test_a_bad_step_changes_nothing(actions):
    env = parallel_env(duel())
    env.reset(seed=1)
    with pytest.raises(affray.BadInput):
        env.step(actions)
    assert len(env.fight().pending) == 2


def test_the_example_learns_to_beat_random():
    main = run_path(str(EXAMPLE.with_name("train_agent.py")))["main"]
    before, after = main(episodes=600, trials=150)
    assert after > max(before + 0.1, 0.6)
