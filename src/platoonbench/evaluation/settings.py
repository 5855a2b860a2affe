from dataclasses import dataclass

from platoonbench.errors import require_between, require_positive


@dataclass
class FuelSettings:
    """Assumptions for reporting fuel. They change no return and no plan."""

    saving: float = 0.1  # the share of its fuel that a follower saves; a leader saves none
    litres_per_100km: float = 30.0

    def __post_init__(self) -> None:
        require_between("fuel.saving", self.saving, 0, 1)
        require_positive("fuel.litres_per_100km", self.litres_per_100km)
