"""Which class a hand-in on the hub belongs to. The exchange keeps every term's."""

from contextlib import closing
from datetime import UTC, datetime
from typing import NamedTuple

from autograder.dates import in_utc
from autograder.intake.uploads import Upload
from autograder.record.record import FILE, Record
from autograder.record.store import Store, Table
from autograder.rules.facts import Attempt

BEGAN, ENDED = "began", "ended"
"""The record's notes of the `Turn` at each end of its term."""


class Turn(NamedTuple):
    """Where one term gave way to the next. Both terms' records have it."""

    last_work: datetime
    """When the last work came that the old class had collected."""
    put_away: datetime
    logins: tuple[str, ...]
    """Those of the old class, and of any before it."""


def by_term(record: Record, uploads: list[Upload]) -> tuple[list[Upload], list[Upload]]:
    """The uploads of this term, and then those that look like another's but might be its own."""
    began, ended = (note and Turn(*note) for note in map(record.note, (BEGAN, ENDED)))
    ours, unsure = [], []
    for upload in uploads:
        time, is_ours, may_be = in_utc(upload.time or datetime.now(UTC), UTC), True, True
        if began:
            was_there, is_early = upload.user in began.logins, time <= began.last_work
            is_ours = not (is_early or (was_there and time <= began.put_away))
            may_be = not (is_early and was_there) or bool(record.find(upload.user))
        if ended:
            was_there, is_in_time = upload.user in ended.logins, time <= ended.put_away
            is_ours &= time <= ended.last_work or (was_there and is_in_time)
            may_be &= was_there or is_in_time
        if is_ours:
            ours.append(upload)
        elif may_be:
            unsure.append(upload)
    kept = _collected_in_past_terms(record) if unsure else set()
    return ours, [u for u in unsure if not u.time or (u.user, in_utc(u.time, UTC)) not in kept]


def _collected_in_past_terms(record: Record) -> set[tuple[str, datetime | None]]:
    """The sender and time of each attempt in a term that has been put away."""
    found = set()
    for path in record.course.root.glob(f"terms/*/{FILE}"):
        with closing((store := Store(path)).db):
            found |= {(each.user, each.reported_time) for each in Table(store, Attempt, "id")}
    return found
