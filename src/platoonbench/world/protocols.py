"""The kinds of method: a policy hears its hub, a planner sees the day beforehand, a dispatcher sees it unfold."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol, runtime_checkable

from platoonbench.arrays import Bools, Floats, Ints
from platoonbench.world.choices import ACTIONS, DEPART, TRAVEL, WAIT
from platoonbench.world.network import Network
from platoonbench.world.scenario import Scenario
from platoonbench.world.settings import Rules

__all__ = [
    "ACTIONS",
    "DEPART",
    "TRAVEL",
    "WAIT",
    "Boards",
    "Dispatcher",
    "Fleet",
    "Messages",
    "Method",
    "Observations",
    "Plan",
    "Planner",
    "Policy",
]


class Messages(NamedTuple):
    """What trucks at or due at a hub have told it, with one board for each edge out of the hub."""

    offsets: Ints  # board b holds messages offsets[b] up to offsets[b + 1], by arrival and then least budget
    minute: Ints  # by board: the clock
    due: Ints  # by message: minutes until the sender is at the hub, as far as is known
    budget: Ints  # by message: the sender's budget left
    routes: Ints  # by message: the sender's next edges, padded with NO_EDGE
    own: Ints  # by observing truck: its own message


class Boards(NamedTuple):
    """The whole boards of the hubs within reach: every truck at a hub, on a road into it, or announced there."""

    offsets: Ints  # board b holds entries offsets[b] up to offsets[b + 1], by arrival and then least budget
    hub: Ints  # by board
    minute: Ints  # by board: the clock
    due: Ints  # by entry: minutes until the truck is at the hub, as far as is known
    budget: Ints  # by entry: its budget left
    routes: Ints  # by entry: the next edges of its usual route, padded with NO_EDGE
    destination: Ints  # by entry
    free: Bools  # by entry: whether it may leave that route
    note: Floats  # by entry: what its policy last noted, or NaN
    own: Ints  # by observing truck: its own entry
    heard: Ints  # by observing truck: its hub's board, then with `env.reach=1` those one edge ahead, padded with -1


class Observations(NamedTuple):
    """One row for each truck that acts now, from any of the days being played."""

    truck: Ints  # a key for the truck's own memory: trucks are numbered on through the days
    values: Floats  # the `paper` or `rich` observation; no columns for the others
    last_action: Ints  # WAIT, DEPART or TRAVEL
    budget: Ints  # minutes of budget left
    legal: Bools  # by action
    messages: Messages | None = None
    boards: Boards | None = None


@runtime_checkable
class Policy(Protocol):
    """Chooses from local observations. Subclass it to take the defaults, and write `act`.

    One that reads `boards` may also have a method `note(seen)`, which is called after `act` and returns a number for
    each row. It stands in that truck's entry from the next minute on.
    """

    observation: str = "paper"  # or `rich`, `messages` or `boards`
    every_minute: bool = False  # whether it is also shown trucks that have no choice
    sees_moves: bool = False  # whether `values` also has the columns for ways and speeds; a learner's policy's has

    def reset(self, network: Network, rules: Rules, fleet_sizes: Sequence[int]) -> None:
        """Prepare for new days, which have `fleet_sizes` trucks."""
        return

    def act(self, seen: Observations) -> Bools | Ints:
        """A legal action for each row, as integers.

        Or booleans: whether each truck departs by its usual way and speed. Those count only where it may wait.
        """


class Plan(NamedTuple):
    """Without `actions`, the legs are the scenario's, each at the usual speed."""

    waits: Ints  # by leg
    bound: float | None = None  # a proven limit on the return of any plan within the budget
    actions: Ints | None = None  # by leg: the action that departs
    offsets: Ints | None = None  # truck i drives legs offsets[i] up to offsets[i + 1]; by default as in the scenario


@runtime_checkable
class Planner(Protocol):
    """It is shown the day as announced. One whose class sets `hindsight = True` is also shown the delays."""

    def plan(self, scenario: Scenario, rules: Rules) -> Plan:
        """Choose every wait, knowing the whole day."""


class Fleet(NamedTuple):
    """Every truck of every day being played, as far as is known now. Trucks are numbered on through the days."""

    now: Ints  # by day: the clock
    hub: Ints  # by truck: the hub that it is at, driving to or yet to start from
    due: Ints  # by truck: the minute at which it is, was or is expected at that hub
    budget: Ints  # by truck: minutes of budget left
    legs: Ints  # by truck: how many it has entered
    acting: Ints  # the trucks that choose now
    legal: Bools  # by acting truck and action


@runtime_checkable
class Dispatcher(Protocol):
    """Re-plans as the days unfold. If it is a planner too, it is asked for one plan when all times are certain."""

    def begin(self, scenarios: Sequence[Scenario], rules: Rules) -> None:
        """Prepare for these days, which are shown as announced."""

    def dispatch(self, fleet: Fleet) -> Ints:
        """A legal action for each acting truck."""


Method = Policy | Planner | Dispatcher
