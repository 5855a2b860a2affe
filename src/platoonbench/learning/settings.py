"""The dataclasses that a learner's own settings extend. Nothing here imports a heavy library."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar

from platoonbench.errors import InputError, require_between, require_one_of
from platoonbench.learning.memory import Size
from platoonbench.world.settings import EnvSettings

if TYPE_CHECKING:
    from platoonbench.learning.learner import Learner

DESCRIPTIONS = ("title", "sees")  # keys of a method's config that are for reports, and change no result


@dataclass
class Loop:
    """The `train.*` keys that every learner has."""

    name: str = "fast"
    updates: int = 500
    scenarios: str = "train"  # the days to learn from; or `fresh`: never the same one twice
    pick_every: int = 25  # updates between scores on validation, whose best is kept; 0 keeps the last
    log_every: int = 25  # updates between points of the curve; it never changes the weights

    def __post_init__(self) -> None:
        require_between("train.updates", self.updates, 1)
        require_one_of("train.scenarios", self.scenarios, "train", "fresh")
        require_between("train.pick_every", self.pick_every, 0)
        require_between("train.log_every", self.log_every, 1)


@dataclass
class Algorithm:
    """The `algo.*` keys. Subclass it with fields of your own, and write `learner_class`; the rest is optional.

    Each `train` below is an instance of `train_settings`.
    """

    train_settings: ClassVar[type[Loop]] = Loop  # or a subclass, with other defaults or more keys
    devices: ClassVar[tuple[str, ...]] = ("cpu",)  # add `cuda` if the learner heeds its `device`

    name: str = "learner"
    _target_: str = field(default="", kw_only=True)  # the subclass's import path
    title: str | None = field(default=None, kw_only=True)  # its name in tables and figures
    sees: str | None = field(default=None, kw_only=True)  # what its policy knows, in a few words

    def learner_class(self) -> "type[Learner[Any, Any]]":
        """Import it here if it needs torch, so that checking a config stays quick."""
        raise InputError(f"{type(self).__name__} needs a `learner_class` method, which returns its Learner.")

    def unused(self, train: Any) -> list[str]:
        """The keys that have no effect beside the other settings. Setting one is refused."""
        return []

    def named_code(self) -> dict[str, str]:
        """The import paths among the settings, by key. The code that they name is part of a run's identity."""
        return {}

    def variant(self, train: Any) -> str:
        """How these settings depart from the method whose name they bear. Reports show it beside each score."""
        return ""

    def wants_gpu(self, train: Any) -> bool:
        """Whether `device=auto` takes a GPU where there is one."""
        return False

    def memory(self, env: EnvSettings, train: Any, size: Size) -> dict[str, float]:
        """The bytes that training needs, by the keys that would lower them."""
        return {}
