"""The environment. It plays with no log, which is quicker, and keeps the commands to make one."""

from collections.abc import Mapping
from operator import index
from typing import Any

import numpy as np
from gymnasium import spaces
from msgspec.structs import replace
from pettingzoo import ParallelEnv

from affray.engine.bots import Bot, cast_of, command_for
from affray.engine.commands.requests import Request, default_for, first_request
from affray.engine.fold import evolve, first_state
from affray.engine.forks import play_on
from affray.engine.hiding.blinds import starts_with_secrets
from affray.engine.hiding.sight import Sights, state_seen
from affray.engine.round.reserves import sides_in, waiting
from affray.engine.state import State
from affray.engine.trials import Openings
from affray.events.commands import Choose, Command, Declare
from affray.events.consequences import Joined
from affray.events.errors import BadInput, Refused, quoted, suggest
from affray.events.lenient import convert
from affray.pettingzoo.actions import Actions, Legal, position_of
from affray.pettingzoo.observing import Observer
from affray.replays.fight import Fight, fresh_seed
from affray.scenarios import ScenarioSource, seed_text

Observations = dict[str, dict[str, np.ndarray]]
Infos = dict[str, dict[str, Any]]
Step = tuple[Observations, dict[str, float], dict[str, bool], dict[str, bool], Infos]

SPARE_ROWS = 8


class _Agent:
    """A combatant's spaces, and what it may do at this step: nothing, unless it is asked."""

    def __init__(self, state: State, name: str, rows: int) -> None:
        self.side = sides_in(state)[name]
        seen, entered = state_seen(state, [self.side]), state.copy()
        for sheet in waiting(state):
            if sheet.id == name:
                evolve(entered, Joined(replace(sheet, reserve=False), "C14"))
        own, actor = state_seen(entered, [self.side]), entered.combatants[name]
        self.actions, self.observer = Actions(own, actor, rows), Observer(own, actor, rows)
        self.first_rows = self.observer.first_rows(seen)
        self.legal: Legal | None = None
        size, most = len(self.actions.listed), np.finfo(np.float32).max
        self.action_space: spaces.Space[Any] = spaces.Discrete(size)
        figures = spaces.Box(-most, most, (len(self.observer.names),), np.float32)
        mask = spaces.Box(0, 1, (size,), np.int8)
        self.observation_space = spaces.Dict({"observation": figures, "action_mask": mask})


class FightEnv(ParallelEnv[str, dict[str, np.ndarray], Any]):
    """A scenario in which each combatant is an agent, but for those whom `bots` play.

    An observation has `rows` for so many combatants. The default does not count the reserves.
    """

    metadata = {"name": "affray_v0", "render_modes": []}
    render_mode = None

    def __init__(
        self,
        scenario: ScenarioSource,
        *,
        bots: Mapping[str, Bot | str] | None = None,
        rows: int | None = None,
    ) -> None:
        self._start = Fight.start(scenario, seed=0).state.start
        state = first_state(self._start)
        evolve(state, self._start)
        sides, bots = sides_in(state), convert(bots or {}, dict[str, Any], "bots")
        self._cast = cast_of(state, bots)
        rows = _rows_for(state) if rows is None else convert(rows, int, "rows")
        if rows < (least := len(state.combatants) + bool(waiting(state))):
            raise BadInput(f"this fight needs {least} or more", "rows")
        self.possible_agents = [who for who, side in sides.items() if not {who, side} & {*bots}]
        if not self.possible_agents:
            raise BadInput("leave someone for an agent to play", "bots")
        self._agents = {who: _Agent(state, who, rows) for who in self.possible_agents}
        self.agents: list[str] = []
        self._openings = Openings(self._start)
        self._seed, self._episodes = fresh_seed(), 0
        self._commands: list[Command] = []

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self._agents[agent].observation_space

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self._agents[agent].action_space

    def observation_names(self, agent: str) -> list[str]:
        """What each number of its observation is."""
        return self._agents[agent].observer.names[:]

    def action_names(self, agent: str) -> list[str]:
        """What each of its actions does."""
        return list(map(str, self._agents[agent].actions.listed))

    def reset(
        self, seed: int | str | None = None, options: object = None
    ) -> tuple[Observations, Infos]:
        """The episodes that follow one with a `seed` have other dice, which follow from it."""
        if seed is not None:
            self._seed = str(seed) if isinstance(seed, int | np.integer) else seed_text(seed)
            self._episodes = 0
        dice = f"{self._seed}/{self._episodes}" if self._episodes else self._seed
        self._episodes += 1
        self._start = replace(self._start, seed=dice)
        self._table = self._openings.table(dice)
        self._sights = Sights()
        self._commands, self.agents = [], self.possible_agents[:]
        play_on(self._table)
        return self._look()

    def step(self, actions: Mapping[str, Any]) -> Step:
        """One who is asked takes the default if it gives no action that its mask allows."""
        if not self.agents:
            raise Refused("fight_over", "no episode is under way; call `reset`")
        for who in actions.keys() - self._agents.keys():
            raise BadInput(f"there is no agent {quoted(who)}{suggest(str(who), self.agents)}")
        state = self._table.state
        answers = [
            (who, agent.legal.answer(_number(actions.get(who, -1))))
            for who, agent in self._agents.items()
            if agent.legal
        ]
        for who, answer in answers:
            if isinstance(answer, str):
                self._send(Choose(who, answer, by="bot"))
            elif answer is not None and len(state.awaited) > 1:  # its mask has checked it
                self._commands.append(declare := Declare(who, answer, by="bot"))
                evolve(state, declare)
            elif answer is not None:
                self._send(Declare(who, answer, by="bot"))
            else:
                default = default_for(state, self._request_to(who))
                assert default
                self._send(default)
        observations, infos = self._look()
        agents, ended = self.agents, state.ended
        rewards = dict.fromkeys(agents, 0.0)
        if ended:
            self.agents = []
            for who in agents if ended.winner is not None else ():
                rewards[who] = 1.0 if self._agents[who].side == ended.winner else -1.0
        is_cut = bool(ended and ended.why == "max_rounds")
        over, cut = dict.fromkeys(agents, bool(ended) and not is_cut), dict.fromkeys(agents, is_cut)
        return observations, rewards, over, cut, infos

    def fight(self) -> Fight:
        """This episode so far, with its log. It is the GM's view, so keep it from the agents."""
        if not self._episodes:
            raise Refused("not_asked", "there has been no episode; call `reset`")
        fight = Fight.open(self._start)
        for command in self._commands:
            fight.send(command)
        return fight

    def _send(self, command: Command) -> None:
        play_on(self._table, command)
        self._commands.append(command)

    def _request_to(self, who: str) -> Request:
        request = first_request(self._table.state)
        assert request
        return replace(request, actor=who)

    def _play_bots(self) -> list[str]:
        """Until only agents are asked; say which. Bots also play the summoned and the charmed."""
        state = self._table.state
        while request := first_request(state):
            asked = list(state.awaited) or [request.actor]
            others = (who for who in asked if request.kind == "rule" or not self._is_agent(who))
            if not (who := next(others, "")):
                return asked
            seen, key = self._sights.of_actor(state, who), self._table.dice_source.key_for("bots")
            self._send(command_for(self._cast[who], state, key, self._request_to(who), seen))
        return []

    def _is_agent(self, who: str) -> bool:
        agent = self._agents.get(who)
        return agent is not None and agent.side == self._table.state.combatants[who].side

    def _look(self) -> tuple[Observations, Infos]:
        asked = self._play_bots()
        observations, infos = Observations(), Infos()
        last_seen = position = None
        for who, agent in self._agents.items():
            seen = self._sights.of(self._table.state, [agent.side])
            rows = agent.observer.rows_in(seen, agent.first_rows)
            if (is_asked := who in asked) and seen is not last_seen:
                last_seen, position = seen, position_of(seen)
            agent.legal = agent.actions.legal(seen, rows, position) if is_asked else None
            legal = agent.legal or agent.actions.idle
            figures = agent.observer.observe(seen, rows, is_asked=is_asked)
            observations[who] = {"observation": figures, "action_mask": legal.mask.copy()}
            infos[who] = {"asked": is_asked, "answers": legal.answers}
        return observations, infos


def _rows_for(state: State) -> int:
    """With some to spare if, for all that a side knows, others may join."""
    deeds = (deed for ability in state.rules.abilities.values() for deed in ability.does)
    may_join = starts_with_secrets(state.start) or any(deed.summon for deed in deeds)
    return len(state.combatants) + SPARE_ROWS * may_join


def _number(action: Any) -> int:
    try:
        return index(action)
    except TypeError:
        raise BadInput(f"an action is a whole number, not {quoted(action)}") from None


parallel_env = FightEnv
