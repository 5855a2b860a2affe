"""Minutes and days, written for people."""

from datetime import date, timedelta

DAY = 24 * 60
WEEKDAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")
Day = date | str | int  # a date, one of WEEKDAYS, a date as typed if its order is unclear, or a day's number


def clock_text(minute: int) -> str:
    """Runs on past 24:00."""
    return f"{minute // 60:02}:{minute % 60:02}"


def day_text(first: Day, later: int) -> str:
    """The day that comes `later` days after `first`."""
    if isinstance(first, date):
        return (first + timedelta(days=later)).isoformat()
    if isinstance(first, int):
        return f"day {first + later}"
    if first in WEEKDAYS:
        return WEEKDAYS[(WEEKDAYS.index(first) + later) % 7]
    return f"{first} (+{later})" if later else first
