"""The parts of a report. Each writes its tables, and returns the figures that are to be drawn beside them."""

from collections.abc import Callable

from matplotlib.figure import Figure

Figures = dict[str, Callable[[], Figure]]  # by the stem of the file

INTERVALS = "Brackets hold 95% intervals over seeds and days. A learner with one seed has none."
TESTS = (
    "Gains are in points of the yardstick, paired by day, and by seed where that is shown. Each interval holds for "
    "its own row; each p allows for all the tests in this table, by Holm's method."
)
YARDSTICKS = {
    "bound": "The best schedule found is not proven optimal, so shares are of a proven bound. True shares are higher.",
    "best in hindsight": "The best in hindsight knows every delay in advance, so no real method can reach it.",
    "bound in hindsight": (
        "The bound in hindsight is a proven limit for a plan that knows every delay in advance. No real method can "
        "reach it."
    ),
}
DIFFERENCES = (
    "title",
    "reference_title",
    "paired_seeds",
    "gain",
    "gain_p_holm",
    "improvement",
    "curve_gain",
    "curve_gain_p_holm",
)
