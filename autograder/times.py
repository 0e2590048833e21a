"""Reading a hand-in time. nbgrader's reader takes +0200 for 200 seconds, and CEST for UTC."""

import re
from datetime import UTC, datetime

NAMED_ZONE = re.compile(r"(.*\d) +([A-Za-z]\S*)")


def read_time(text: str, exchange_zone: str = "UTC") -> datetime:
    """The time in UTC and without a zone, as nbgrader keeps times. It may raise ValueError.

    The text is in ISO 8601, perhaps with a zone's name after it. An abbreviation such as CEST is
    understood if it is that of `exchange_zone`.
    """
    named = NAMED_ZONE.fullmatch(text)
    time = datetime.fromisoformat(named[1] if named else re.sub(r" +(?=[+-]\d)", "", text))
    if named and not time.tzinfo:
        from dateutil import tz

        readings = [time.replace(tzinfo=tz.gettz(exchange_zone), fold=fold) for fold in (0, 1)]
        own = (reading for reading in readings if reading.tzname() == named[2])
        time = next(own, None) or time.replace(tzinfo=tz.gettz(named[2]))
        if not time.tzinfo:
            raise ValueError(f"{named[2]} is not a known time zone")
    return time.astimezone(UTC).replace(tzinfo=None) if time.tzinfo else time


def timestamp_text(time: datetime) -> bytes:
    """What nbgrader writes in timestamp.txt."""
    return f"{time:%Y-%m-%d %H:%M:%S.%f} UTC".encode()


def now() -> datetime:
    """The present, in UTC and without a zone."""
    return datetime.now(UTC).replace(tzinfo=None)
