"""Units as people spell them."""

import re
from typing import NamedTuple

from platoonbench.readers.tables.text import folded
from platoonbench.world.settings import KILOMETRES, KM_PER_HOUR, MINUTES

FACTORS = {"time": MINUTES, "length": KILOMETRES, "speed": KM_PER_HOUR}
SPELLINGS = {
    "seconds": "s|secs?|seconds?|sekunden|秒",
    "minutes": "mins?|minutes?|minuten|分钟?",
    "hours": "h|hrs?|hours?|std|stunden|小时",
    "m": "m|meters?|metres?|米",
    "km": "kms?|kilomet(?:er|re)s?|公里|千米",
    "feet": "ft|feet|foot",
    "miles": "mi|miles?",
    "kph": "km(?:p|per)?(?:h|hr|hour)|kph|kilomet(?:er|re)s?perhour|(?:公里|千米)每?小?时",
    "mph": "mph|mi(?:les?)?(?:per)?(?:h|hr|hour)",
    "mps": "mps|msec|met(?:er|re)s?persecond",
}


class Unit(NamedTuple):
    name: str
    kind: str  # time, length or speed

    @property
    def factor(self) -> float:
        """Minutes, kilometres or km/h in one of it."""
        return FACTORS[self.kind][self.name]


UNITS = {name: Unit(name, kind) for kind, factors in FACTORS.items() for name in factors}


def unit_of(text: str) -> Unit | None:
    # Without its slash, m/s would be milliseconds.
    letters = re.sub(r"[\W_]", "", folded(text).replace("m/s", "mps").removeprefix("in "))
    return next((UNITS[name] for name, spellings in SPELLINGS.items() if re.fullmatch(spellings, letters)), None)
