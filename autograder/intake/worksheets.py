"""What Moodle's grading worksheets add to its zips: groups, extensions and times.

Only the files' dates say whether a zip and a worksheet are of one day, and a copy resets those. The
record keeps what each said, and members and times are worked out afresh from all of it.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import datetime, timedelta, tzinfo
from operator import attrgetter

from autograder.dates import in_utc, read_date
from autograder.errors import Refusal
from autograder.intake.events import Fact
from autograder.intake.sheet import Person
from autograder.intake.uploads import MOODLE
from autograder.record.policies import policy_of
from autograder.record.record import Record
from autograder.rules.facts import GROUP, TEAM, Alias, Allowance, Attempt, WorksheetTime
from autograder.rules.names import words_in
from autograder.term import load_term

Rows = Sequence[tuple[str, Person]]
"""Each row of a file, with the id of its student."""
TOGETHER = timedelta(hours=1)
"""The longest time between two files that were downloaded together."""
ZIP, WORKSHEET = "zip", "worksheet"
EARLIER = "1970-01-02T00:00:00"
"""In place of a stamp: some time before all that the worksheets show."""


def team_key(name: str) -> str:
    """A group's name, as much of it as Moodle keeps in a file's name. 1.11 is not 11.1."""
    words = " ".join(words_in(re.sub(r"[&<>\"`|':\\/]", "", name)))
    return re.sub(r"(?<=\d) (?=\d)", "-", words).replace(" ", "")


def note_worksheet(
    record: Record, assignment: str, rows: Rows, saved: datetime = datetime.max
) -> list[Fact]:
    """Keep a worksheet's groups, extensions and times, and return them, news or not.

    A row with no time has an empty stamp. A group's time is its members' latest.
    """
    term = load_term(record.course.root)
    policy = policy_of(record, term, assignment)
    matters = policy.charges or policy.asks
    said: list[Fact] = []
    latest: dict[str, datetime] = {}
    names: dict[str, str] = {}
    for student, person in rows:
        team = Alias(TEAM, team_key(person.group), student, assignment)
        if person.group and (other := names.setdefault(team.key, person.group)) != person.group:
            raise Refusal(
                f'The groups "{other}" and "{person.group}" differ in no letter or digit, so their '
                "work cannot be told apart. Rename one in Moodle, and download both files again."
            )
        if person.group:
            said.append(record.aliases.put(record.aliases.get(record.aliases.key_of(team)) or team))
        time = read_time(person.handed_in, person, matters)
        said.append(WorksheetTime(assignment, student, time.isoformat() if time else "", "", saved))
        if time and team.key:
            latest[team.key] = max(time, latest.get(team.key, time))
        for until in filter(None, (read_time(text, person, matters) for text in person.extensions)):
            key = assignment, student, f"{MOODLE} ({until:%Y-%m-%d %H:%M})"  # Each is its own fact.
            new = Allowance(*key, in_utc(until, term.zone), stamp=until.isoformat())
            said.append(record.allowances.put(record.allowances.get(key) or new))
    for student, person in rows:
        if time := latest.get(name := team_key(person.group)):
            said.append(WorksheetTime(assignment, student, time.isoformat(), name, saved))
    for shown in (each for each in said if isinstance(each, WorksheetTime)):
        known = record.times.get(record.times.key_of(shown)) or shown
        record.times.put(replace(shown, saved=max(saved, known.saved)))
    find_groups(record)
    return said


def find_groups(record: Record) -> None:
    """Give the work of each Moodle group to all whom any worksheet shows in it.

    Only the instructor takes a member out. A group that no worksheet has, such as one that was
    renamed, keeps those that it had.
    """
    for attempt in record.attempts:
        if attempt.lms == MOODLE:
            name, key = attempt.assignment, team_key(attempt.name)
            shown = record.shown_in(name, key)
            members = tuple(student for student in shown if key in record.teams(name, student))
            record.attempts.put(replace(attempt, members=members if shown else attempt.members))
            if members and not (owner := record.students[attempt.owner]).listed:
                record.students.put(replace(owner, role=GROUP, doubt="", could_be=()))


def out_of_date(
    saved: tuple[datetime, ...], shown: WorksheetTime, zone: tzinfo, any_clock: bool = False
) -> str:
    """Which file's date keeps a worksheet's time from the work in a zip: ZIP, WORKSHEET or "".

    By both its dates, the zip must be from after the hand-in. It must not be from after the
    worksheet, unless the two came together. With `any_clock`, Moodle's may be up to a day behind.
    """
    if not saved:
        return ""
    time, own = in_utc(datetime.fromisoformat(shown.stamp), zone), saved[-1]
    made = in_utc(saved[0], zone) if saved[1:] else None
    if made and abs(own - made) > timedelta(days=1):  # No zone explains that, so it is a copy.
        own = made
    # A hand-in after its worksheet was saved shows a wrong zone; a zip from the same hour will do.
    is_early = made and made < time and not any_clock
    if is_early or own < (shown.saved - TOGETHER if time > shown.saved else time):
        return ZIP
    return WORKSHEET if own - shown.saved > TOGETHER else ""


def find_times(record: Record, zone: tzinfo, attempts: Iterable[Attempt]) -> list[str]:
    """Give each Moodle attempt its time if that is certain, or else the times that it may have.

    Returns the folders whose newest time is not known to be any attempt's.
    """
    seen, work, behind, others = defaultdict(list), defaultdict(list), [], []
    for time in record.times:
        seen[time.assignment, time.group, "" if time.group else time.student].append(time)
    for attempt in (each for each in attempts if not record.places[each.id].is_missing):
        is_mended = attempt.discarded and attempt.left_out
        if attempt.lms == MOODLE and not is_mended:
            work[attempt.assignment, attempt.owner].append(attempt)
        elif seen or attempt.newer:
            others.append(attempt)
    # Once a zip has come from Moodle, work that came another way stands for no hand-in there.
    senders = {
        (a.assignment, s) for each in work.values() for a in each for s in (a.owner, *a.members)
    }
    zipped, timed = {name for name, _ in work}, {name for name, _, _ in seen}
    for attempt in others:
        name, owner = attempt.assignment, attempt.owner
        is_alone = name in zipped and (name, owner) not in senders and not attempt.discarded
        shown = seen[name, "", owner] if is_alone else ()
        record.attempts.put(replace(attempt, newer=max((t.stamp for t in shown), default="")))
    for (name, owner), theirs in work.items():
        teams = {team_key(attempt.name) for attempt in theirs}
        for members in {a.members for a in theirs if a.members}:  # A group may have been renamed.
            keys = record.teams(name, members[0])
            teams |= {key for key in keys if record.shown_in(name, key) == members}
        shown = seen[name, "", owner] + [time for team in teams for time in seen[name, team, ""]]
        by_stamp = {t.stamp: t for t in sorted(shown, key=attrgetter("saved")) if t.stamp}
        if not _time_work(record, theirs, by_stamp, name in timed, zone):
            behind.append(record.students[owner].folder)
    return sorted(behind)


def _time_work(
    record: Record, work: list[Attempt], shown: dict[str, WorksheetTime], asks: bool, zone: tzinfo
) -> bool:
    """Time one owner's attempts, and return whether one of them surely has the newest time.

    If the assignment has had a worksheet, it `asks` about work that has no time in any.
    """
    stamps = {attempt.stamp for attempt in work if attempt.stamp} | shown.keys()
    newest = max(stamps, default="")
    old = {a.id: {s: out_of_date(a.saved, shown[s], zone) for s in shown} for a in work}
    is_stale = any(old[a.id].get(newest) == WORKSHEET for a in work if not a.stamp)
    options = _possible_stamps(work, stamps, is_stale)
    fits = (a for a, possible in zip(work, options) if newest in possible)
    is_uncollected = all(a.stamp != newest and old[a.id].get(newest) == ZIP for a in fits)
    last = max(work, key=lambda attempt: (not attempt.discarded, attempt.stamp))
    for attempt, possible in zip(work, options):
        if old[attempt.id].get(attempt.stamp) == ZIP and not possible[1:]:
            # These files had come before, and were only saved again at that time.
            then = [stamp for stamp, why in old[attempt.id].items() if not why]
            is_known = len(then) == len({each.digest for each in work}) == 1
            possible = then if is_known else [EARLIER, attempt.stamp]
        times = tuple(in_utc(datetime.fromisoformat(s), zone) if s else None for s in possible)
        sure, unsure = (None, times) if times[1:] or (asks and not newest) else (times[0], ())
        newer = newest if is_uncollected and attempt is last else ""
        timed = replace(attempt, reported_time=sure, possible_times=unsure, newer=newer)
        record.attempts.put(timed)
    return not is_uncollected and [newest] in options if newest else not asks


def _possible_stamps(attempts: list[Attempt], stamps: set[str], is_stale: bool) -> list[list[str]]:
    """When each of one owner's attempts may have come. "" is a time that no worksheet gives.

    An attempt keeps a time that came with it and with no other files. The other files share the
    times that are left, if those are enough and include the newest, and its worksheet is not stale.
    Otherwise any time is possible.
    """
    counts = Counter(attempt.stamp for attempt in attempts)
    sure = {a.stamp: a.digest for a in attempts if a.stamp and counts[a.stamp] == 1}
    loose = {attempt.digest for attempt in attempts} - set(sure.values())
    left, any_time = sorted(stamps - sure.keys()), ["", *sorted(stamps)]
    sharing = loose if stamps and len(left) >= len(loose) and max(stamps) in left else ()
    return [
        [a.stamp] if a.stamp in sure else left if a.digest in sharing and not is_stale else any_time
        for a in attempts
    ]


def read_time(text: str, person: Person, matters: bool) -> datetime | None:
    """A worksheet's time. One that cannot be read is refused only if lateness costs something."""
    try:
        return read_date(text) if text else None
    except ValueError as error:
        if not matters:
            return None
        raise Refusal(
            f'The worksheet gives {person.name or person.label} the time "{text}", but {error}. '
            "Download it again, and give it with --gradebook without saving it in a spreadsheet."
        ) from None
