"""The world's parameters, with their defaults and limits."""

import copy
from dataclasses import FrozenInstanceError, dataclass, field
from typing import Any, Self

from platoonbench.errors import require, require_between, require_one_of, require_positive

MAX_TRUCKS = 200_000
MAX_HUBS = 5_000
MAX_HORIZON = 1_000_000
MAX_BUDGET = 240
MAX_WAYS = MAX_SPEEDS = 8
DAY_START = 5 * 60  # the clock at minute 0
MINUTES = {"seconds": 1 / 60, "minutes": 1.0, "hours": 60.0}
KILOMETRES = {"m": 0.001, "km": 1.0, "feet": 0.0003048, "miles": 1.609344}
KM_PER_HOUR = {"kph": 1.0, "mph": 1.609344, "mps": 3.6}
INPUT_FILES = ("roads", "hubs", "nodes", "demand", "delays")
SPLITS = ("train", "validation", "test")


@dataclass
class Rules:
    """What platoons earn, what a truck may choose and at what cost, and what it sees. Defaults are the paper's."""

    c_u: float = 1.7  # saved by each follower each minute
    c_w: float = 4.4  # cost of a minute's wait within the budget
    c_bound: float = 500.0  # and beyond it
    w_bound: int = 20  # a truck's waiting budget for its whole trip, in minutes
    hard_budget: bool = True  # a truck that has spent its budget must depart
    alpha: int = 10  # segments of an edge in the global state
    beta: int = 5  # arrival buckets in the observation
    announce: bool = True  # a truck's origin hub knows its start time
    observation: str = "paper"  # what learners that read `values` see
    horizon: int = 1500  # minutes after which a day is cut short

    speed: float = 80.0  # the usual one, in km/h; it gives travel times where the road file has none
    speeds: list[float] = field(default_factory=list)  # all that a truck may choose; by default only the usual one
    ways: int = 1  # edges out of a hub that a truck may choose from
    reach: int = 0  # with 1, a truck also hears the hubs one edge ahead
    c_detour: float = 21.4  # cost of a minute's detour
    notice: int = 5  # a delay becomes known this many minutes before the planned arrival

    def __post_init__(self) -> None:
        require_positive("env.c_u", self.c_u)
        require_between("env.c_w", self.c_w, 0)
        require(
            self.c_w <= self.c_bound < float("inf"),
            f"env.c_bound must be finite and at least env.c_w ({self.c_w}), not {self.c_bound}.",
        )
        require_between("env.w_bound", self.w_bound, 1, MAX_BUDGET)
        require_between("env.alpha", self.alpha, 1, 100)
        require_between("env.beta", self.beta, 1, MAX_BUDGET)
        require_one_of("env.observation", self.observation, "paper", "rich")
        require_between("env.horizon", self.horizon, 1, MAX_HORIZON)
        self._check_choices()

    def _check_choices(self) -> None:
        require_positive("env.speed", self.speed)
        speeds = ",".join(f"{speed:g}" for speed in self.speeds)
        require(
            not self.speeds or self.speed in self.speeds,
            f"env.speeds=[{speeds}] leaves out the usual speed, env.speed={self.speed:g}.",
        )
        require(len(set(self.speeds)) == len(self.speeds), f"env.speeds=[{speeds}] lists a speed twice.")
        require(len(self.speeds) <= MAX_SPEEDS, f"env.speeds may list {MAX_SPEEDS} speeds at most.")
        for speed in self.speeds:
            require_between("Each of env.speeds", speed, self.speed / 2, self.speed * 2)
        require_between("env.ways", self.ways, 1, MAX_WAYS)
        require_between("env.reach", self.reach, 0, 1)
        require_between("env.c_detour", self.c_detour, 0)
        require_between("env.notice", self.notice, 0, MAX_HORIZON)
        require(
            self.hard_budget or self.moves == 1,
            "env.hard_budget=false prices waiting alone, so it cannot go with a choice of speeds or ways.",
        )

    @property
    def speed_order(self) -> list[float]:
        """The speeds as actions number them: the usual one, then the others from slow to fast."""
        return [self.speed, *sorted(set(self.speeds) - {self.speed})]

    @property
    def moves(self) -> int:
        """How many ways of departing there are: each way at each speed."""
        return self.ways * max(1, len(self.speeds))

    @property
    def actions(self) -> int:
        """The moves, with waiting and travelling."""
        return self.moves + 2

    def read_only(self) -> Self:
        """A copy to hand to a method, which must not change the rules that it is scored by."""
        rules = copy.copy(self)
        vars(rules).update(speeds=tuple(self.speeds), _read_only=True)
        return rules

    def __setattr__(self, name: str, value: Any) -> None:
        if "_read_only" in vars(self):
            raise FrozenInstanceError(f"A method may not set rules.{name}. dataclasses.replace gives a changed copy.")
        super().__setattr__(name, value)


@dataclass
class EnvSettings(Rules):
    """The rules, plus the network and the scenario sets that they are played on."""

    name: str = "yrd"
    network: str = "yrd"  # a built-in network, or `custom` to read `roads`
    roads: str | None = None  # a CSV, GMNS, TNTP or GraphML file
    hubs: str | None = None  # a CSV file of the nodes where trucks may wait, or how many to pick; by default all
    nodes: str | None = None  # a CSV or TNTP file of positions, for maps
    demand: str | None = None  # an origin-destination table; by default all pairs are equally likely
    time_unit: str | None = None  # for a road file that states none
    length_unit: str | None = None
    speed_unit: str | None = None
    trucks: int = 100
    last_start: int = 360  # starts are uniform from minute 0 to this one
    train_scenarios: int = 100
    validation_scenarios: int = 100
    test_scenarios: int = 100

    delay_rate: float = 0.0  # the share of an edge's hours in which it has a delay
    delay_mean: float = 0.1  # of such a delay, as a share of the edge's minutes
    late_rate: float = 0.0  # the share of trucks that start late
    late_mean: float = 10.0  # minutes
    silent: float = 0.0  # the share of trucks that send no messages
    delays: str | None = None  # a CSV file of recorded road delays, in place of drawn ones

    def __post_init__(self) -> None:
        super().__post_init__()
        require_one_of("env.network", self.network, "yrd", "mesh", "toy", "custom")
        require_between("env.trucks", self.trucks, 1, MAX_TRUCKS)
        require_between("env.last_start", self.last_start, 0, MAX_HORIZON)
        require(self.last_start < self.horizon, "env.horizon must be later than env.last_start.")
        for split in SPLITS:
            require_between(f"env.{split}_scenarios", self.count(split), 1, 10_000)
        for key in ("delay_rate", "delay_mean", "late_rate", "silent"):
            require_between(f"env.{key}", getattr(self, key), 0, 1)
        require_between("env.late_mean", self.late_mean, 0, MAX_BUDGET)
        if self.network == "custom":
            require(self.roads, "env=custom needs env.roads=FILE.")
        else:
            for key in ("roads", "hubs", "nodes"):
                require(not getattr(self, key), f"env.{key} needs env=custom.")
        for key, units in (("time_unit", MINUTES), ("length_unit", KILOMETRES), ("speed_unit", KM_PER_HOUR)):
            if getattr(self, key):
                require_one_of(f"env.{key}", getattr(self, key), *units)
        if self.hubs is not None:
            self.hubs = str(self.hubs)  # Python and YAML give a count as a number
        if self.hub_count is not None:
            require_between("env.hubs", self.hub_count, 2, MAX_HUBS)

    @property
    def hub_count(self) -> int | None:
        """How many hubs to pick, if `hubs` is a number."""
        return int(self.hubs) if self.hubs and self.hubs.removeprefix("-").isdecimal() else None

    def files(self) -> dict[str, str]:
        """The paths that are given, by key."""
        given = {key: getattr(self, key) for key in INPUT_FILES}
        return {key: path for key, path in given.items() if path and not (key == "hubs" and self.hub_count)}

    def count(self, split: str) -> int:
        """How many scenarios the set named `split` holds."""
        require_one_of("split", split, *SPLITS)
        return int(getattr(self, f"{split}_scenarios"))
