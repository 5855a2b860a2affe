"""The baselines' parameters. They import nothing heavy, so a config is checked before any is loaded."""

from dataclasses import dataclass

from platoonbench.errors import require, require_between, require_one_of


@dataclass
class TunedRuleSettings:
    buckets: int | None = None  # arrival buckets for which a truck in company still waits; None tunes it

    def __post_init__(self) -> None:
        if self.buckets is not None:
            require_between("baseline.buckets", self.buckets, 0)


@dataclass
class BestResponseSettings:
    reward: str = "own"  # a truck's share of a saving, or with `team` all that it adds
    interval: int | None = 5  # minutes between re-plans; None solves once, before the day
    horizon: int | None = 1  # hubs at which a truck re-plans its wait; None is its whole route
    utility: str = "route"  # the reward that counts: the remaining route's, or the re-planned legs'
    foresight: bool = True  # whether trucks that have not started are known
    rounds: int = 50  # caps `utility=horizon`, a game with no potential

    def __post_init__(self) -> None:
        require_one_of("baseline.reward", self.reward, "own", "team")
        require_one_of("baseline.utility", self.utility, "route", "horizon")
        require(self.foresight or self.interval, "baseline.interval=null plans before the day, so it needs foresight.")
        for key in ("interval", "horizon", "rounds"):
            if getattr(self, key) is not None:
                require_between(f"baseline.{key}", getattr(self, key), 1)


@dataclass
class OptimumSettings:
    gap: float = 0.0  # stop at this relative gap between the schedule's cost and its bound
    nodes: int = 1000  # stop after this many branch-and-bound nodes
    exact_legs: int = 4000  # larger days get a proven bound from the relaxation, and a schedule guided by it

    def __post_init__(self) -> None:
        require_between("baseline.gap", self.gap, 0, 1)
        require_between("baseline.nodes", self.nodes, 1)
        require_between("baseline.exact_legs", self.exact_legs, 0)
