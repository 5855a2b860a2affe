"""Hydra's configs. Baselines with parameters register their schemas here, as a user's own could."""

from dataclasses import dataclass, field

from hydra.core.config_store import ConfigStore
from omegaconf import MISSING
from platoonbench.baselines.settings import BestResponseSettings, OptimumSettings, TunedRuleSettings

UNSEEN = ["announce", "beta", "hard_budget", "horizon", "reach"]  # rules that change nothing for one that sees all


@dataclass
class PlannerEntry:
    name: str = MISSING
    _target_: str = MISSING
    ignores: list[str] = field(default_factory=UNSEEN.copy)


@dataclass
class BestResponseEntry(PlannerEntry, BestResponseSettings):
    _target_: str = "platoonbench.baselines.best_response.BestResponse"


@dataclass
class OptimumEntry(PlannerEntry, OptimumSettings):
    _target_: str = "platoonbench.baselines.optimum.Optimum"
    ignores: list[str] = field(default_factory=lambda: [*UNSEEN, "notice"])


@dataclass
class TunedRuleEntry(TunedRuleSettings):
    name: str = MISSING
    _target_: str = "platoonbench.baselines.tuned_rule.TunedRule"
    ignores: list[str] = field(default_factory=lambda: ["hard_budget", "horizon", "reach"])


ConfigStore.instance().store("_tuned_rule", TunedRuleEntry, group="baseline")
ConfigStore.instance().store("_best_response", BestResponseEntry, group="baseline")
ConfigStore.instance().store("_optimum", OptimumEntry, group="baseline")
