"""The two kinds of method: a policy sees one hub, a planner sees the whole day."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol, runtime_checkable

from platoonbench.arrays import Bools, Floats, Ints
from platoonbench.world.network import Network
from platoonbench.world.scenario import Scenario
from platoonbench.world.settings import Rules

ACTIONS = WAIT, DEPART, TRAVEL = range(3)


class Messages(NamedTuple):
    """What trucks at or due at a hub have told it, with one board for each edge out of the hub."""

    offsets: Ints  # board b holds messages offsets[b] up to offsets[b + 1], by arrival and then least budget
    minute: Ints  # by board: the clock
    due: Ints  # by message: minutes until the sender is at the hub
    budget: Ints  # by message: the sender's waiting budget left
    routes: Ints  # by message: the sender's next edges, padded with NO_EDGE
    own: Ints  # by observing truck: its own message


class Observations(NamedTuple):
    """One row for each truck that acts now, from any of the days being played."""

    truck: Ints  # a key for the truck's own memory: trucks are numbered on through the days
    values: Floats  # the `paper` or `rich` observation; no columns for `messages`
    last_action: Ints
    budget: Ints  # minutes of waiting budget left
    legal: Bools  # by action
    messages: Messages | None = None


@runtime_checkable
class Policy(Protocol):
    """Chooses from local observations. Subclass it to take the defaults, and write `act`."""

    observation: str = "paper"  # or `rich`, or `messages`
    every_minute: bool = False  # whether it is also shown trucks that have no choice

    def reset(self, network: Network, rules: Rules, fleet_sizes: Sequence[int]) -> None:
        """Prepare for new days, which have `fleet_sizes` trucks."""

    def act(self, seen: Observations) -> Bools:
        """Whether each truck departs. Ignored for a truck that has no choice."""


class Plan(NamedTuple):
    waits: Ints  # by leg
    bound: float | None = None  # a proven limit on the return of any plan within the budget


@runtime_checkable
class Planner(Protocol):
    def plan(self, scenario: Scenario, rules: Rules) -> Plan:
        """Choose every wait, knowing the whole day."""


Method = Policy | Planner
