"""The baselines' parameters. They import nothing heavy, so a config is checked before any is loaded."""

from dataclasses import dataclass

from platoonbench.errors import require, require_between, require_one_of

AUTO = "auto"  # stands for one of these, by the model that is played
PAPER_DEFAULTS = {"interval": 5, "horizon": 1}
WIDER_DEFAULTS = {"interval": 1, "horizon": 12}  # best on validation; a horizon keeps very long routes quick


@dataclass
class TunedRuleSettings:
    buckets: int | None = None  # arrival buckets for which a truck in company still waits; None tunes it

    def __post_init__(self) -> None:
        if self.buckets is not None:
            require_between("baseline.buckets", self.buckets, 0)


@dataclass
class BestResponseSettings:
    reward: str = "own"  # a truck's share of a saving, or with `team` all that it adds
    interval: int | str | None = AUTO  # minutes between re-plans; None solves once, before the day
    horizon: int | str | None = AUTO  # hubs at which a truck re-plans its choices; None is its whole route
    utility: str = "route"  # the reward that counts: the remaining route's, or the re-planned legs'
    foresight: bool = True  # whether trucks that have not started are known
    rounds: int = 50  # caps `utility=horizon`, a game with no potential

    def __post_init__(self) -> None:
        require_one_of("baseline.reward", self.reward, "own", "team")
        require_one_of("baseline.utility", self.utility, "route", "horizon")
        require(self.foresight or self.interval, "baseline.interval=null plans before the day, so it needs foresight.")
        require_between("baseline.rounds", self.rounds, 1)
        for key in ("interval", "horizon"):
            if (value := getattr(self, key)) not in (AUTO, None):
                require(isinstance(value, int), f"baseline.{key} must be a whole number, null or auto, not {value!r}.")
                require_between(f"baseline.{key}", value, 1)


@dataclass
class OptimumSettings:
    gap: float = 0.0  # stop when the schedule's return is within this share of its bound
    nodes: int = 1000  # stop a branch and bound after this many nodes
    exact_legs: int | None = 4000  # larger days get no branch and bound; None leaves it to the solver, to be quick
    stored: bool = True  # with the defaults above, look a built-in day's optimum up

    def __post_init__(self) -> None:
        require_between("baseline.gap", self.gap, 0, 1)
        require_between("baseline.nodes", self.nodes, 1)
        if self.exact_legs is not None:
            require_between("baseline.exact_legs", self.exact_legs, 0)
