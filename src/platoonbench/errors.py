"""The error for a user's mistake, and the checks that raise it."""

import math


class InputError(ValueError):
    """A setting or file is wrong. The message names it, and is shown without a traceback."""


def require(condition: object, message: str) -> None:
    if not condition:
        raise InputError(message)


def require_between(key: str, value: float, low: float, high: float = math.inf) -> None:
    allowed = f"at least {low:,}" if high == math.inf else f"between {low:,} and {high:,}"
    require(math.isfinite(value) and low <= value <= high, f"{key} must be {allowed}, not {value}.")


def require_positive(key: str, value: float) -> None:
    require(math.isfinite(value) and value > 0, f"{key} must be above 0, not {value}.")


def require_one_of(key: str, value: object, *choices: str) -> None:
    require(value in choices, f"{key} must be one of {', '.join(choices)}, not {value!r}.")
