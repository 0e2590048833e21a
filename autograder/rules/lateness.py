"""How late an attempt is, what that costs, and which attempts may count."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta, tzinfo

from autograder.dates import in_utc
from autograder.rules.facts import LATE, ON_TIME, SITTING, Allowance, Attempt
from autograder.wording import counted, duration, figure

DAY = 86_400
MARKED_LATE = 1
"""Canvas says that work is late, but not by how much. One second is all that this proves."""


@dataclass(frozen=True)
class Deadline:
    """The class's or sitting's due time, and the later times that a student's extensions allow."""

    due: datetime | None = None
    later: tuple[datetime, ...] = ()
    extended: bool = False
    zone: tzinfo = UTC
    allowances: tuple[Allowance, ...] = ()
    """All that it was worked out from, with any excusals."""

    @property
    def time(self) -> datetime | None:
        return max(self.later, default=self.due)

    def is_open(self, now: datetime) -> bool:
        """Whether work is still expected. An extension's date holds even with no due date."""
        return any(end and end > now for end in (self.time, *(a.until for a in self.allowances)))

    def seconds_late(self, attempt: Attempt) -> float | None:
        """How late an attempt is at the least, or None if nothing says."""
        time = attempt.time or next(iter(attempt.possible_times), None)
        if time and self.due:
            return min(_overrun(time, end, self.zone) for end in (self.due, *self.later))
        if attempt.lms_says:
            return MARKED_LATE if attempt.lms_says == LATE and not self.extended else 0
        return None

    def is_only_called_late(self, attempt: Attempt) -> bool:
        """Whether Canvas says that an attempt is late, and nothing says by how much."""
        return attempt.lms_says == LATE and not (attempt.time and self.due)

    def readings(self, attempt: Attempt) -> list[Attempt]:
        """The attempt at each time that it may have. An unknown one may be as late as can be."""
        far = self.time and self.time + timedelta(days=365)
        times = () if attempt.time else attempt.possible_times
        return [replace(attempt, reported_time=time or far) for time in times] or [attempt]


def deadline_of(due: datetime | None, allowances: Iterable[Allowance], zone: tzinfo) -> Deadline:
    """A student's deadline. Another sitting has its own, but no extension can bring it forward."""
    allowances = tuple(allowances)
    granted = [a for a in allowances if a.until or a.longer]
    if not due:
        return Deadline(extended=bool(granted), zone=zone, allowances=allowances)
    times = [a.until for a in granted if a.until]
    end = next((a.until for a in granted if a.until and a.by == SITTING), due)
    for longer in (a.longer for a in granted if a.longer):
        times.append(end + longer)
        if longer.days > 0:  # A day on which the clocks go back is still one day.
            times.append(in_utc(_on_the_clock(end, zone) + longer, zone))
    later = tuple(time for time in times if time > end)
    return Deadline(end, later, bool(later) or end > due, zone, allowances)


def _overrun(time: datetime, end: datetime, zone: tzinfo) -> float:
    time = time.replace(microsecond=0)  # A day that ends at 23:59:59 has all of that second.
    late = (time - end).total_seconds()
    if late > DAY:
        by_the_clock = _on_the_clock(time, zone) - _on_the_clock(end, zone)
        return max(DAY, min(late, by_the_clock.total_seconds()))
    return max(0, late)


def _on_the_clock(time: datetime, zone: tzinfo) -> datetime:
    return time.replace(tzinfo=UTC).astimezone(zone).replace(tzinfo=None)


def in_order(attempts: Iterable[Attempt]) -> list[Attempt]:
    """Oldest first: by time or upload number, or else as they were collected."""
    ordered: list[Attempt] = []
    for attempt in sorted(attempts, key=lambda attempt: attempt.id):
        later = (place for place, other in enumerate(ordered) if _came_before(attempt, other))
        ordered.insert(next(later, len(ordered)), attempt)
    return ordered


def _came_before(attempt: Attempt, other: Attempt) -> bool:
    if attempt.time and other.time:
        return attempt.time < other.time
    return 0 < attempt.upload < other.upload


def candidates(attempts: Iterable[Attempt], due: datetime | None) -> list[Attempt]:
    """The attempts that may count, oldest first: the last that was on time, and all that were not.

    `due` is before any extension, so that an extension takes no candidate away.
    """
    kept = in_order(attempt for attempt in attempts if not attempt.discarded)
    on_time = [attempt for attempt in kept if _is_on_time(attempt, due)]
    replaced = set()
    for place, attempt in enumerate(on_time[:-1], 1):
        # Nothing says when a student went back, so the attempts that they gave up may count too.
        chosen = replace(attempt, reported_time=attempt.chosen_after or attempt.reported_time)
        later = (other for other in on_time[place:] if _came_before(chosen, other))
        # A time that is typed to waive lateness must not let an older attempt replace a newer.
        as_sent = replace(attempt, typed_time=None)
        if not all(_came_before(replace(other, typed_time=None), as_sent) for other in later):
            replaced.add(attempt.id)
    return [attempt for attempt in kept if attempt.id not in replaced]


def _is_on_time(attempt: Attempt, due: datetime | None) -> bool:
    if not attempt.time:
        return attempt.lms_says == ON_TIME
    return attempt.time <= due if due else attempt.lms_says != LATE


@dataclass(frozen=True)
class LatePolicy:
    """What lateness costs. Per cents are of an assignment's full marks."""

    percent_per_day: float = 0
    points_per_day: float = 0
    most_percent: float = 100
    grace_minutes: float = 0
    plugin: Callable[[str, float, float], float] | None = None
    """In place of a rate: the penalty for a student, a notebook's score and the seconds late."""
    asks: bool = False
    """Whether there is no rate yet, so that a person must decide on late work that would count."""

    @property
    def charges(self) -> bool:
        """Whether lateness can cost anything."""
        return bool(self.percent_per_day or self.points_per_day or self.plugin)

    def days(self, seconds_late: float) -> int:
        """The days that have begun. The grace period is allowed at the end of each."""
        return max(0, math.ceil((seconds_late - 60 * self.grace_minutes) / DAY))

    def penalty(self, student: str, scores: Sequence[float], out_of: float, late: float) -> float:
        """The points lost from the notebooks' `scores`. It is never more than was earned."""
        days = self.days(late)
        most = self.most_percent * out_of / 100
        if days and self.plugin:
            lost = sum(min(max(self.plugin(student, score, late), 0), score) for score in scores)
            return min(lost, most) if self.most_percent < 100 else lost  # It may take extra credit.
        a_day = self.points_per_day + self.percent_per_day * out_of / 100
        return max(0, min(days * a_day, most, sum(scores)))

    def rate(self) -> str:
        """The rate in words, as in "10% of full marks a day". It is empty for a plugin's policy."""
        percent, points = self.percent_per_day, self.points_per_day
        parts = [f"{figure(percent)}% of full marks"] * bool(percent)
        parts += [f"{figure(points)} point{'s' * (points != 1)}"] * bool(points)
        cap = f", up to {figure(self.most_percent)}%" if self.most_percent < 100 else ""
        return f"{' and '.join(parts)} a day{cap}" if parts else ""

    def explain(self, seconds_late: float | None, extended: bool) -> str:
        """A sentence for the student on when the work came. It is empty if that was on time."""
        if not seconds_late:
            return "Handed in within your extension." if extended else ""
        amount = "" if seconds_late == MARKED_LATE else f"{duration(seconds_late)} "
        late = f"Handed in {amount}late" + ", counting from your extension" * extended
        if not self.days(seconds_late):
            return f"{late}, within the grace period." if amount else f"{late}."
        if rate := self.rate():
            return f"{late}, which counts as {counted(self.days(seconds_late), 'day')} at {rate}."
        return f"{late}."
