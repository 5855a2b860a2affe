"""The world's parameters, with their defaults and limits."""

from dataclasses import dataclass

from platoonbench.errors import require, require_between, require_one_of, require_positive

MAX_TRUCKS = 200_000
MAX_HUBS = 5_000
MAX_HORIZON = 1_000_000
MAX_BUDGET = 240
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
    roads: str | None = None
    hubs: str | None = None
    demand: str | None = None
    speed: float = 80.0  # km/h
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
            require(not (self.roads or self.hubs), "env.roads and env.hubs need env=custom.")

    def count(self, split: str) -> int:
        """How many scenarios the set named `split` holds."""
        require_one_of("split", split, *SPLITS)
        return int(getattr(self, f"{split}_scenarios"))
