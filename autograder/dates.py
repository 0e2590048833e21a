"""Dates as an LMS writes them and as people type them, in any language."""

import re
import unicodedata
from contextlib import suppress
from datetime import UTC, datetime, tzinfo
from functools import cache
from typing import Any

LONGEST = 100
ENGLISH = ("%A, %d %B %Y, %I:%M %p", "%A, %B %d, %Y, %I:%M %p", "%b %d, %Y %I:%M %p")
"""The forms of a time in Moodle, British and American, and in Brightspace."""
CLOCK = re.compile(r"\d[:h時时시]\s?\d\d|\s\d\d?\.\d\d$|\d\s?[ap]\.?\s?m\b", re.IGNORECASE)
ALL_FIGURES = re.compile(r"(?<![\d./:-])(\d\d?)[./-] ?(\d\d?)[./-] ?\d{2,4}(?!\d)")


@cache
def read_date(text: str, needs_clock: bool = True) -> datetime:
    """The date and time as written, with a zone only if the text has one.

    Raises a ValueError that gives the cause. Nothing is guessed: not the year, and not which of
    two numbers is the month.
    """
    text = " ".join(unicodedata.normalize("NFKC", text).split())
    figures = ALL_FIGURES.search(text)
    if figures and len({int(n) for n in figures.groups() if int(n) <= 12}) == 2:
        raise ValueError(f"in {figures[0]}, either number could be the month")
    if len(text) > LONGEST or not (figures or re.search(r"(?<!\d)\d{4}", text)):
        raise ValueError("it is not a date with a year")
    if needs_clock and not CLOCK.search(text):
        raise ValueError("it has no time of day")
    time = _in_english(text) or _parser().get_date_data(text).date_obj
    if time is None or not 1970 < time.year < 3000:
        raise ValueError("it is not a date")
    return time


def read_typed(text: str, zone: tzinfo, needs_clock: bool = True) -> datetime:
    """As `read_date`. A zone's abbreviation must agree with `zone`: IST, for one, means three."""
    time = read_date(text, needs_clock)
    is_own = not time.tzinfo or time.utcoffset() == time.replace(tzinfo=zone).utcoffset()
    if not (is_own or re.search(r"(?i)utc|gmt|\dz|:\d\d.*[+-]\d", text)):
        raise ValueError("its zone may not be the term's; leave that out, or give one like +02:00")
    return time


def _in_english(text: str) -> datetime | None:
    """The commonest forms, for which dateparser's second of loading can be saved."""
    with suppress(ValueError):
        # It would read the minutes of 23.59 as a fraction of a second.
        return datetime.fromisoformat(re.sub(r"(?<=^\d{4}-\d\d-\d\d.\d\d)[.,]", ":", text))
    for form in ENGLISH:
        with suppress(ValueError):
            return datetime.strptime(text, form)
    return None


@cache
def _parser() -> Any:
    from dateparser.date import DateDataParser

    return DateDataParser(settings={"PARSERS": ["absolute-time"], "STRICT_PARSING": True})


def in_utc(time: datetime, zone: tzinfo) -> datetime:
    """A time as nbgrader keeps it: in UTC, and without a zone. One with none is read in `zone`."""
    return time.replace(tzinfo=time.tzinfo or zone).astimezone(UTC).replace(tzinfo=None)


def to_end_of_day(time: datetime, zone: tzinfo = UTC) -> datetime:
    """A deadline: 23:59 lasts until the day ends. Only one of nbgrader's times needs a `zone`."""
    local = time.replace(tzinfo=UTC).astimezone(zone)
    return time.replace(second=59) if f"{local:%H:%M:%S}" == "23:59:00" else time


def written(time: datetime, zone: tzinfo) -> str:
    """One of nbgrader's times, for a person in `zone` to read."""
    local = time.replace(tzinfo=UTC).astimezone(zone)
    return f"{local:%a} {local.day} {local:%b %Y, %H:%M %Z}"
