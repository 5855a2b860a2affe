"""The simulator as a PettingZoo parallel environment."""

from dataclasses import replace
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from gymnasium import spaces
from pettingzoo import ParallelEnv
from PIL import Image, ImageDraw

from platoonbench.arrays import Floats
from platoonbench.envs.environment import Environment
from platoonbench.envs.layout import layout
from platoonbench.errors import require, require_between
from platoonbench.readers.clock import clock_text
from platoonbench.world.observation import width_of
from platoonbench.world.protocols import ACTIONS, DEPART, TRAVEL, WAIT
from platoonbench.world.schedule import Schedule, equal_share
from platoonbench.world.settings import DAY_START, EnvSettings
from platoonbench.world.simulator import Simulator
from platoonbench.world.state import state_at

Seen = dict[str, dict[str, Any]]
PICTURE = 400  # pixels a side


def parallel_env(
    settings: EnvSettings | None = None, split: str = "train", render_mode: str | None = None, **changes: Any
) -> "PlatoonEnv":
    """`changes` are fields of `EnvSettings`, such as `trucks=20` or `network="toy"`."""
    return PlatoonEnv(Environment(replace(settings or EnvSettings(), **changes)), split, render_mode)


class PlatoonEnv(ParallelEnv):  # type: ignore[misc]
    """A step is one minute. Every truck is an agent all day, and may only travel unless it is at a hub.

    An observation is the paper's counts followed by the last action, one-hot. An illegal action at a hub departs.
    """

    metadata: ClassVar[dict[str, Any]] = {
        "name": "platoonbench_v0",
        "render_modes": ["ansi", "rgb_array"],
        "render_fps": 20,
    }

    def __init__(self, environment: Environment, split: str, render_mode: str | None) -> None:
        require(render_mode in (None, *self.metadata["render_modes"]), "render_mode must be ansi or rgb_array.")
        self.rules, self.scenarios, self.render_mode = environment.settings, environment.scenarios(split), render_mode
        self.network, self.rng = environment.network, np.random.default_rng()
        self.possible_agents = [f"truck_{number}" for number in range(self.rules.trucks)]
        self.agents: list[str] = []
        self._width = width_of(self.rules.observation, self.rules)
        counts = spaces.Box(0, np.inf, (self._width + len(ACTIONS),), np.float32)
        mask = spaces.Box(0, 1, (len(ACTIONS),), np.int8)
        self.observation_spaces = {
            agent: spaces.Dict({"observation": counts, "action_mask": mask}) for agent in self.possible_agents
        }
        self.action_spaces = {agent: spaces.Discrete(len(ACTIONS)) for agent in self.possible_agents}
        self.state_space = spaces.Box(0, self.rules.trucks, (len(self.network.edges) * self.rules.alpha,), np.float32)

    def observation_space(self, agent: str) -> spaces.Dict:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> "spaces.Discrete[Any]":
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Seen, Seen]:
        """Draws a scenario of the set, or takes `options["scenario"]` by its number."""
        if seed is not None:
            self.rng = np.random.default_rng(seed)
        number = (options or {}).get("scenario", self.rng.integers(len(self.scenarios)))
        require_between("scenario", number, 0, len(self.scenarios) - 1)
        self.scenario = self.scenarios[number]
        self._simulator = Simulator([self.scenario], self.rules, self.rules.observation, every_minute=True)
        self.agents, self.minute = list(self.possible_agents), 0
        return self._observe(), {agent: {} for agent in self.agents}

    def step(self, actions: dict[str, int]) -> tuple[Seen, dict[str, float], dict[str, bool], dict[str, bool], Seen]:
        simulator, agents, rewards = self._simulator, self.agents, np.zeros(len(self.possible_agents))
        require(agents, "The day is over, or has not begun: call reset().")
        if self._under_way():
            trucks, legs, budget = simulator.acting, simulator.legs, simulator.observe().budget
            simulator.step(np.array([actions.get(agents[truck], DEPART) != WAIT for truck in trucks]))
            sizes, costs = self.schedule().platoon[legs], np.where(budget > 0, self.rules.c_w, self.rules.c_bound)
            rewards[trucks] = np.where(sizes > 0, self.rules.c_u * equal_share(sizes.clip(1)), -costs)
        self.minute += 1
        over = not len(simulator.acting)
        truncated = over and self.schedule().truncated
        self.agents = [] if over else agents
        return (
            self._observe(),
            dict(zip(agents, rewards.tolist(), strict=True)),
            dict.fromkeys(agents, over and not truncated),
            dict.fromkeys(agents, truncated),
            {agent: {} for agent in agents},
        )

    def schedule(self) -> Schedule:
        """The day so far."""
        return self._simulator.schedules()[0]

    def state(self) -> Floats:
        return state_at(self.schedule(), min(self.minute, self.rules.horizon - 1))

    def render(self) -> Any:
        counts = self.state().reshape(len(self.network.edges), -1)
        if self.render_mode == "ansi":
            lines = [
                f"{edge.tail} > {edge.head}: {' '.join(f'{count:.0f}' if count else '.' for count in segments)}"
                for edge, segments in zip(self.network.edges, counts, strict=True)
                if segments.any()
            ]
            return "\n".join([clock_text(DAY_START + self.minute), *lines])
        return self._picture(counts) if self.render_mode else None

    def _picture(self, counts: Floats) -> Any:
        tails, heads = self._points[self.network.tails], self._points[self.network.heads]
        pen = ImageDraw.Draw(image := Image.new("RGB", (PICTURE, PICTURE), "white"))
        for tail, head in zip(tails, heads, strict=True):
            pen.line([*tail, *head], "#CCCCCC")
        for edge, segment in np.argwhere(counts):
            place = tails[edge] + (heads[edge] - tails[edge]) * segment / self.rules.alpha
            pen.circle(tuple(place), 3 * float(counts[edge, segment]) ** 0.5, "#0072B2")
        return np.array(image)

    @cached_property
    def _points(self) -> Floats:
        return np.asarray((10, PICTURE - 10) + (PICTURE - 20) * layout(self.network) * (1, -1))

    def _under_way(self) -> bool:
        return bool(len(self._simulator.acting) and self._simulator.minutes[0] == self.minute)

    def _observe(self) -> Seen:
        values = np.zeros((len(self.possible_agents), self._width + len(ACTIONS)), np.float32)
        masks, last_actions = np.zeros((len(values), len(ACTIONS)), np.int8), np.full(len(values), TRAVEL)
        masks[:, TRAVEL] = 1
        if self._under_way():
            seen = self._simulator.observe()
            values[seen.truck, : self._width], masks[seen.truck] = seen.values, seen.legal
            last_actions[seen.truck] = seen.last_action
        values[np.arange(len(values)), self._width + last_actions] = 1
        rows = zip(self.possible_agents, values, masks, strict=True)
        return {agent: {"observation": row, "action_mask": mask} for agent, row, mask in rows}
