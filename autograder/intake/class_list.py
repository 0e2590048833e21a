"""Taking in an LMS's gradebook file: its people, groups, excusals, extensions and times."""

from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime, tzinfo

from autograder.dates import in_utc
from autograder.intake.events import Fact, note_event, said_of
from autograder.intake.excusals import excusals_in, keep_excusal
from autograder.intake.identity import PARTICIPANT, of_rows
from autograder.intake.matching import alike
from autograder.intake.mistakes import classmates
from autograder.intake.sheet import Column, Sheet
from autograder.intake.uploads import BLACKBOARD, MOODLE, Upload
from autograder.intake.worksheets import Rows, find_times, note_worksheet, team_key
from autograder.listing import Listings
from autograder.record.changes import moved_grades
from autograder.record.record import Record
from autograder.rules.facts import GROUP, LEFT, UNASSIGNED, Attempt
from autograder.term import load_term

GRADEBOOK = "the gradebook "
"""How the description of a gradebook file's event begins. Its name follows."""
BEHIND = "The zip or the worksheet is out of date; collect a new download"
NO_EX = "Excused by another file, but not by this one; `descent term extend ... none` ends that"
AVAILABLE = "Left, but available in this file; `descent term link STUDENT STUDENT` brings one back"


@contextmanager
def taking_in(
    record: Record, sheet: Sheet, columns: Mapping[str, Column], anyway: bool = False
) -> Iterator[tuple[Rows, Listings]]:
    """Take in a file that came without work, unless the block refuses it.

    Gives its rows, and lists that afterwards hold what to tell the instructor.
    """
    with moved_grades(record, [*columns]) as moved, record.writing():
        rows, said = take_in_sheet(record, sheet, columns, anyway)
        behind = reread_times(record, load_term(record.course.root).zone, columns)
        yield rows, (told := {BEHIND: behind})
        told |= disagreements(record, sheet, columns, rows) | {"Grades that moved": moved}
        note_event(record, "", GRADEBOOK + sheet.name, said, sheet)


def take_in_sheet(
    record: Record, sheet: Sheet, columns: Mapping[str, Column], anyway: bool = False
) -> tuple[Rows, list[Fact]]:
    """Keep what a gradebook file says of the class, and of the assignments that have `columns`.

    Returns its rows, and what it says of them. It needs `record.writing`.
    """
    first = next(iter(columns), "")
    groups = {team_key(row.group) for row in sheet.people if row.group}
    groups -= {team_key(row.name) for row in sheet.people}
    for attempt in record.attempts_at(first) if groups else ():
        owner = record.students[attempt.owner]
        if attempt.name and team_key(attempt.name) in groups and not owner.listed:
            record.students.put(replace(owner, role=GROUP))  # Its id is no participant's.
    people = of_rows(sheet.people, first)
    with classmates(record, sheet.name, people, anyway) as ids:
        rows, said = list(zip(ids, sheet.people)), list(said_of(ids, people))
        if sheet.lms == MOODLE:
            return rows, said + (note_worksheet(record, first, rows, sheet.saved) if first else [])
        for assignment, column in columns.items():
            found = excusals_in(record, sheet, assignment, column, rows)
            said += [keep_excusal(record, each) for each in found]
        return rows, said


def disagreements(
    record: Record, sheet: Sheet, columns: Mapping[str, Column], rows: Rows
) -> Listings:
    """Whom only another file excuses or shuts out. Nothing in two files says which is the newer."""
    present = (record.students[s] for s, row in rows if sheet.lms == BLACKBOARD and not row.left)
    excused = []
    for name, column in columns.items():
        said = {each.student for each in excusals_in(record, sheet, name, column, rows)}
        excused += [
            f"{record.students[student].label}, {name}"
            for student in (student for student, _ in rows if student not in said)
            for by in [sheet.lms] + [UNASSIGNED] * (not record.attempts_at(name, student))
            if (known := record.allowances.get((name, student, by))) and known.excused
        ]
    return {NO_EX: excused, AVAILABLE: [each.label for each in present if each.role == LEFT]}


def is_worksheet_for(
    record: Record, sheet: Sheet, assignment: str, uploads: Sequence[Upload] = ()
) -> bool:
    """Whether the file may be this assignment's. A Moodle worksheet can show that it is not."""

    def has_a_sender_of(work: Iterable[Upload | Attempt]) -> bool:
        rows = {person.user: person for person in sheet.people}
        pairs = ((w.name, rows[w.user]) for w in work if w.lms == MOODLE and w.user in rows)
        return any(alike(name, row.name) or name in row.label for name, row in pairs)

    work: list[Upload | Attempt] = [*uploads, *record.attempts_at(assignment)]
    if sheet.lms != MOODLE or has_a_sender_of(work):
        return True
    senders = {team_key(each.name) for each in work if each.lms == MOODLE}
    if senders and senders.isdisjoint(team_key(person.group) for person in sheet.people):
        return False
    # Moodle numbers participants afresh for each assignment. Has another had these numbers?
    seen = {a.assignment for a in record.aliases.under((PARTICIPANT, sheet.people[0].user))}
    seen = {name for name in seen if not name.startswith("#")}
    return assignment in seen or not (seen or has_a_sender_of(record.attempts))


def reread_times(record: Record, zone: tzinfo, only: Container[str] | None = None) -> list[str]:
    """Read in this zone the times that an LMS wrote, for these assignments or for all.

    Returns what `find_times` does.
    """
    for allowance in record.allowances:
        if allowance.until and allowance.stamp and (only is None or allowance.assignment in only):
            until = in_utc(datetime.fromisoformat(allowance.stamp), zone)
            record.allowances.put(replace(allowance, until=until))
    attempts = [a for a in record.attempts if only is None or a.assignment in only]
    for attempt in (a for a in attempts if a.stamp and a.lms != MOODLE):
        time = in_utc(datetime.fromisoformat(attempt.stamp), zone)
        record.attempts.put(replace(attempt, reported_time=time))
    return find_times(record, zone, attempts)
