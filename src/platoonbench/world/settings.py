"""The world's parameters, with their defaults and limits."""

from dataclasses import dataclass

from platoonbench.errors import require, require_between, require_one_of, require_positive

MAX_TRUCKS = 200_000
MAX_HUBS = 5_000
MAX_HORIZON = 1_000_000
MAX_BUDGET = 240
DAY_START = 5 * 60  # the clock at minute 0
MINUTES = {"seconds": 1 / 60, "minutes": 1.0, "hours": 60.0}
KILOMETRES = {"m": 0.001, "km": 1.0, "feet": 0.0003048, "miles": 1.609344}
INPUT_FILES = ("roads", "hubs", "nodes", "demand")
SPLITS = ("train", "validation", "test")


@dataclass
class Rules:
    """What platoons earn, what waiting costs, and what a truck sees. Defaults are the paper's."""

    c_u: float = 1.7  # saved by each follower each minute
    c_w: float = 4.4  # cost of a minute's wait within the budget
    c_bound: float = 500.0  # and beyond it
    w_bound: int = 20  # a truck's waiting budget for its whole trip, in minutes
    hard_budget: bool = True  # a truck that has spent its budget must depart
    alpha: int = 10  # segments of an edge in the global state
    beta: int = 5  # arrival buckets in the observation
    announce: bool = True  # a truck's origin hub knows its start time
    observation: str = "paper"  # what Q-learners see
    horizon: int = 1500  # minutes after which a day is cut short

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


@dataclass
class EnvSettings(Rules):
    """The rules, plus the network and the scenario sets that they are played on."""

    name: str = "yrd"
    network: str = "yrd"  # a built-in network, or `custom` to read `roads`
    roads: str | None = None  # a CSV, TNTP or GraphML file
    hubs: str | None = None  # a CSV file of the nodes where trucks may wait; by default all
    nodes: str | None = None  # a TNTP file of positions, for maps
    demand: str | None = None  # an origin-destination table; by default all pairs are equally likely
    time_unit: str | None = None  # for a road file that states none
    length_unit: str | None = None
    speed: float = 80.0  # km/h, where the road file gives no times
    trucks: int = 100
    last_start: int = 360  # starts are uniform from minute 0 to this one
    train_scenarios: int = 100
    validation_scenarios: int = 100
    test_scenarios: int = 100

    def __post_init__(self) -> None:
        super().__post_init__()
        require_one_of("env.network", self.network, "yrd", "toy", "custom")
        require_positive("env.speed", self.speed)
        require_between("env.trucks", self.trucks, 1, MAX_TRUCKS)
        require_between("env.last_start", self.last_start, 0, MAX_HORIZON)
        require(self.last_start < self.horizon, "env.horizon must be later than env.last_start.")
        for split in SPLITS:
            require_between(f"env.{split}_scenarios", self.count(split), 1, 10_000)
        if self.network == "custom":
            require(self.roads, "env=custom needs env.roads=FILE.")
        else:
            for key in ("roads", "hubs", "nodes"):
                require(not getattr(self, key), f"env.{key} needs env=custom.")
        for key, units in (("time_unit", MINUTES), ("length_unit", KILOMETRES)):
            if getattr(self, key):
                require_one_of(f"env.{key}", getattr(self, key), *units)

    def count(self, split: str) -> int:
        """How many scenarios the set named `split` holds."""
        require_one_of("split", split, *SPLITS)
        return int(getattr(self, f"{split}_scenarios"))
