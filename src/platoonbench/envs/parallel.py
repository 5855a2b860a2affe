"""One day at a time as a PettingZoo parallel environment, on top of the batched one."""

from typing import Any, ClassVar

import numpy as np
from gymnasium import spaces
from pettingzoo import ParallelEnv

from platoonbench.arrays import Floats
from platoonbench.envs.environment import Environment
from platoonbench.envs.rendering import Renderer
from platoonbench.envs.vector import Step, VectorEnv
from platoonbench.errors import InputError, require, require_between, require_one_of
from platoonbench.world.observation import width_of
from platoonbench.world.protocols import ACTIONS, DEPART, TRAVEL, Boards, Messages
from platoonbench.world.scenario import Scenario
from platoonbench.world.schedule import Schedule
from platoonbench.world.settings import EnvSettings

ByAgent = dict[str, Any]
WHOLE = (int, np.integer)


def parallel_env(
    settings: EnvSettings | None = None,
    split: str = "train",
    render_mode: str | None = None,
    observation: str | None = None,
    skip: bool = False,
    flat: bool = False,
    illegal: str = "error",
    **changes: Any,
) -> "PlatoonEnv":
    """`changes` are fields of `EnvSettings`, such as `trucks=20`, or the presets `choices` and `traffic`."""
    environment = Environment.of(settings, **changes)
    return PlatoonEnv(environment, split, render_mode, observation, skip, flat, illegal)


class PlatoonEnv(ParallelEnv):  # type: ignore[misc]
    """Every truck is an agent all day, and may only travel unless it has a row. A step is one minute.

    An observation is the row's values, with the last action, one-hot, before any columns for the moves. Boards, which
    have no fixed size, are in the truck's info.

    With `skip`, a step goes on to the next minute with a choice. With `flat`, the observation is one Box that ends
    with the action mask. With `illegal="depart"`, for learners that know no masks, a masked action becomes the usual
    one: to depart at a hub, and else to travel.
    """

    metadata: ClassVar[dict[str, Any]] = {
        "name": "platoonbench_v0",
        "render_modes": ["ansi", "rgb_array"],
        "render_fps": 20,
    }

    def __init__(
        self,
        environment: Environment,
        split: str = "train",
        render_mode: str | None = None,
        observation: str | None = None,
        skip: bool = False,
        flat: bool = False,
        illegal: str = "error",
    ) -> None:
        require(render_mode in (None, *self.metadata["render_modes"]), "render_mode must be ansi or rgb_array.")
        require_one_of("illegal", illegal, "error", "depart")
        self._batch = VectorEnv(environment, 1, split, None, observation, every_minute=not skip, repeat=False)
        require(skip or self._batch.width, f"Only trucks with a choice read {observation}: set skip=True.")
        self.rules, self.network, self.render_mode = self._batch.rules, environment.network, render_mode
        self.skip, self.flat, self.illegal = skip, flat, illegal
        self.possible_agents = [f"truck_{number}" for number in range(self.rules.trucks)]
        self.agents: list[str] = []
        self._numbers = {agent: number for number, agent in enumerate(self.possible_agents)}
        self._counts = width_of(self._batch.observation, self.rules, moves=False)
        self._renderer = Renderer(self.network)

        width, actions = self._batch.width + len(ACTIONS), self.rules.actions
        values = spaces.Box(0, np.inf, (width + actions * flat,), np.float32)
        with_mask = spaces.Dict({"observation": values, "action_mask": spaces.Box(0, 1, (actions,), np.int8)})
        self.observation_spaces = dict.fromkeys(self.possible_agents, values if flat else with_mask)
        self.action_spaces = {agent: spaces.Discrete(actions) for agent in self.possible_agents}
        self.state_space = spaces.Box(0, self.rules.trucks, (self._batch.state_width,), np.float32)

    def observation_space(self, agent: str) -> "spaces.Space[Any]":
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> "spaces.Discrete[Any]":
        return self.action_spaces[agent]

    @property
    def scenarios(self) -> list[Scenario]:
        return self._batch.environment.scenarios(self._batch.split)

    @property
    def scenario(self) -> Scenario:
        return self._batch.simulator.scenarios[0]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[ByAgent, ByAgent]:
        """Draws a scenario of the split, or takes `options["scenario"]` by its number."""
        chosen = None
        if (number := (options or {}).get("scenario")) is not None and self._batch.split == "fresh":
            chosen = [self._batch.environment.fresh_scenario(number)]
        elif number is not None:
            require_between("scenario", number, 0, len(self.scenarios) - 1)
            chosen = [self.scenarios[number]]
        self._next = self._batch.reset(seed, chosen)
        self.agents, self.minute = list(self.possible_agents), int(self._next.clock[0]) * self.skip
        return self._observe(), self._infos(self.minute)

    def step(self, actions: dict[str, int]) -> tuple[ByAgent, ByAgent, ByAgent, ByAgent, ByAgent]:
        require(self.agents, "The day is over, or has not begun: call reset().")
        agents, chosen = self.agents, self._checked(actions)
        rewards, minutes = np.zeros(len(agents)), 1
        if self._has_rows():
            self._next = self._batch.step(chosen[self._batch.simulator.acting])
            rewards, minutes = self._next.rewards.own[0], int(self._next.minutes[0]) if self.skip else 1
        self.minute += minutes
        self.agents = [] if self._next.finished else agents
        return (
            self._observe(),
            dict(zip(agents, rewards.tolist(), strict=True)),
            dict.fromkeys(agents, bool(self._next.terminated[0])),
            dict.fromkeys(agents, bool(self._next.truncated[0])),
            self._infos(minutes),
        )

    def schedule(self) -> Schedule:
        """The day so far."""
        return self._batch.simulator.schedule(0)

    def state(self) -> Floats:
        is_idle = self.agents and not self._has_rows()
        return np.zeros(self._batch.state_width, np.float32) if is_idle else self._batch.state()[0]

    def render(self) -> Any:
        counts = self.state().reshape(len(self.network.edges), -1)
        if self.render_mode == "ansi":
            return self._renderer.text(counts, self.minute)
        return self._renderer.picture(counts) if self.render_mode else None

    def _has_rows(self) -> bool:
        """Whether the batched environment stands at this minute. It passes over those with no truck under way."""
        return bool(len(self._next.clock) and self._next.clock[0] == self.minute)

    def _checked(self, actions: dict[str, int]) -> Any:
        """Every truck's action. One that may only travel need not be given any."""
        given, masks, numbers = [TRAVEL] * len(self.agents), self._masks, self._numbers
        for agent, action in actions.items():
            if not isinstance(action, WHOLE):
                action = _whole(agent, action)
            if agent not in numbers or not 0 <= action < self._batch.actions:
                raise InputError(f"step() was given the action {action} for {agent}, and one of them does not exist.")
            given[numbers[agent]] = action
        chosen = np.array(given)
        for truck in np.flatnonzero(~masks[np.arange(len(chosen)), chosen]):
            agent = self.agents[truck]
            require(agent in actions, f"step() was given no action for {agent}, which is at a hub.")
            require(
                self.illegal == "depart",
                f"step() was given the action {chosen[truck]} for {agent} at minute {self.minute}, "
                f"when its mask allows {np.flatnonzero(masks[truck]).tolist()}. "
                "For a learner that knows no masks, set illegal='depart'.",
            )
            chosen[truck] = DEPART if masks[truck, DEPART] else TRAVEL
        return chosen

    def _observe(self) -> ByAgent:
        trucks, counts = len(self.possible_agents), self._counts
        values, last_actions = np.zeros((trucks, self._batch.width + len(ACTIONS)), np.float32), np.full(trucks, TRAVEL)
        self._masks = np.zeros((trucks, self._batch.actions), bool)
        self._masks[:, TRAVEL] = True
        if self._has_rows():
            seen = self._next.seen
            values[seen.truck, :counts] = seen.values[:, :counts]
            values[seen.truck, counts + len(ACTIONS) :] = seen.values[:, counts:]
            last_actions[seen.truck], self._masks[seen.truck] = seen.last_action, seen.legal
        values[np.arange(trucks), counts + last_actions] = 1
        if self.flat:
            return dict(zip(self.possible_agents, np.hstack((values, self._masks)), strict=True))
        rows = zip(self.possible_agents, values, self._masks.astype(np.int8), strict=True)
        return {agent: {"observation": row, "action_mask": mask} for agent, row, mask in rows}

    def _infos(self, minutes: int) -> ByAgent:
        if not self.skip:
            return {agent: {} for agent in self.possible_agents}
        infos: ByAgent = {agent: {"minutes": minutes} for agent in self.possible_agents}
        if not self._batch.width:
            for row, truck in enumerate(self._next.seen.truck):
                infos[self.possible_agents[truck]] |= _boards_of(self._next, row)
        return infos


def _whole(agent: str, action: Any) -> int:
    number = np.asarray(action)
    is_whole = number.size == 1 and number.dtype.kind in "iubf" and number % 1 == 0
    require(is_whole, f"step() was given {action!r} for {agent}, which is not an action's number.")
    return int(number.item())


def _boards_of(step: Step, row: int) -> dict[str, Any]:
    """The entries that one truck can read: a dict of arrays for each board, its own first, and its place on that."""
    told: Messages | Boards | None = step.seen.messages or step.seen.boards
    assert told
    own_board = told.offsets.searchsorted(told.own[row], side="right") - 1
    heard = told.heard[row][told.heard[row] >= 0] if isinstance(told, Boards) else [own_board]
    by_board, by_entry = {"hub", "minute"}, {"due", "budget", "routes", "destination", "free"}
    boards = [
        {
            name: part[board] if name in by_board else part[told.offsets[board] : told.offsets[board + 1]]
            for name, part in told._asdict().items()
            if name in by_board | by_entry
        }
        for board in heard
    ]
    return {"boards": boards, "own": int(told.own[row] - told.offsets[own_board])}
