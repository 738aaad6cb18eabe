"""Agents' steps, with masks and observations, beside PettingZoo's own connect four."""

from random import Random

import pytest
from pettingzoo.classic.connect_four import connect_four

from affray.pettingzoo import parallel_env
from bench import work

STEPS = 2000


def legal_action(observation, luck):
    return luck.choice(observation["action_mask"].nonzero()[0])


def duels(env, luck):
    """A step is one decision of an agent that was asked for it. Resets are timed too."""
    steps = episodes = 0
    while steps < STEPS:
        observations, infos = env.reset(seed=luck.getrandbits(32))
        episodes += 1
        while env.agents and steps < STEPS:
            asked = [who for who in env.agents if infos[who]["asked"]]
            actions = {who: legal_action(observations[who], luck) for who in asked}
            observations, *_, infos = env.step(actions)
            steps += len(asked)
    return episodes


def games(env, luck):
    steps = episodes = 0
    while steps < STEPS:
        env.reset(seed=luck.getrandbits(32))
        episodes += 1
        for _ in env.agent_iter():
            observation, _, terminated, truncated, _ = env.last()
            if terminated or truncated or steps == STEPS:
                break
            env.step(legal_action(observation, luck))
            steps += 1
    return episodes


@pytest.mark.parametrize("ruleset", work.RULESETS)
def test_steps(beside, ruleset):
    ours, theirs = parallel_env(work.armies(ruleset, hp=12)), connect_four.env()
    title = f"{ruleset}: agents' steps, beside connect four"
    luck = Random(1)  # no episode is played twice
    episodes = beside(
        title, lambda: duels(ours, luck), lambda: games(theirs, luck), ">= 1", count=STEPS
    )
    assert min(episodes) > 10
