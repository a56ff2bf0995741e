"""The time, injected everywhere so that a test can live through months in seconds."""

from collections.abc import Callable
from datetime import UTC, datetime, timedelta

Clock = Callable[[], datetime]


def system_clock() -> datetime:
    return datetime.now(UTC)


def spell_duration(span: timedelta) -> str:
    """A rough English length of time, such as "3 hours"."""
    for unit, seconds in (("day", 86_400), ("hour", 3_600), ("minute", 60)):
        if (count := int(span.total_seconds() // seconds)) > 0:
            return f"{count} {unit}{'s' * (count != 1)}"
    return "a moment"
