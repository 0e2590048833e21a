"""Reading from an LMS's gradebook who need not hand an assignment in.

An assignment's columns are the one with its title and all that the instructor has chosen for it,
such as one for each section. `EX` in any of them excuses, and so does `N/A` in all of them.
"""

from collections.abc import Collection, Iterator, Mapping

from autograder.edition import chapter_of
from autograder.intake.columns import chosen_for, columns_for, note_column, topic_of
from autograder.intake.sheet import Column, Person, Sheet
from autograder.intake.uploads import MOODLE
from autograder.intake.worksheets import Rows
from autograder.record.record import Record
from autograder.rules.facts import UNASSIGNED

EXCUSED, NOT_SET = ("ex", "excused", "exempt"), "n/a"
"""What stands in the cell of a student who need not hand the work in."""


def columns_to_read(
    record: Record, sheet: Sheet, assignments: Collection[str], own: Mapping[str, Column] = {}
) -> dict[str, Column]:
    """A column of each of these assignments, and of any other from which someone is excused.

    `own` has those that are being filled. Another's is not guessed from its number.
    """
    if sheet.lms == MOODLE:
        return columns_for(record, sheet, assignments)
    marked = {c for c in sheet.columns if any(_maker(sheet, p, c) for p in sheet.people)}
    names = sorted({*assignments, *(each.assignment for each in record.attempts if marked)})
    named, found = columns_for(record, sheet, {*names} - {*own}), dict(own)
    for name in (each for each in names if each not in own):
        is_asked, column = name in assignments, named.get(name)
        titled = [column] if column and (is_asked or topic_of(column.title)) else []
        if theirs := [
            c for c in chosen_for(record, sheet, name) + titled if is_asked or c in marked
        ]:
            found[name] = theirs[0]

    def is_its_own(name: str) -> bool:
        rivals = [n for n in (own if name in assignments else found) if found[n] == found[name]]
        firsts = {each: record.schedule(each).resit_of or chapter_of(each) for each in rivals}
        sharers = (other for other, first in firsts.items() if first != chapter_of(name))
        return name in own or all(_are_sittings(record, name, other) for other in sharers)

    return {
        name: column
        for name, column in found.items()
        if is_its_own(name) and column != found.get(record.schedule(name).resit_of)
    }


def excusers(
    record: Record, sheet: Sheet, assignment: str, column: Column, rows: Rows
) -> Iterator[tuple[str, str]]:
    """Each row's student, and who excuses them in this column and the others, or "" for no one."""
    columns = _all_columns(record, sheet, assignment, column)
    for student, person in rows:
        makers = {_maker(sheet, person, each) for each in columns}
        yield student, sheet.lms if sheet.lms in makers else UNASSIGNED * (makers == {UNASSIGNED})


def claim_column(record: Record, sheet: Sheet, assignment: str, column: Column) -> None:
    """Take a column that an assignment fills from any other. It needs `record.writing`."""
    for other in {each.assignment for each in record.schedules} - {chapter_of(assignment)}:
        if not _are_sittings(record, assignment, other):
            note_column(record, sheet, other, column, is_its=False)


def choose_column(
    record: Record, sheet: Sheet, assignment: str, column: Column, rows: Rows
) -> None:
    """Note a column that the instructor has named for an assignment. It needs `record.writing`.

    If it is new, this ends the excusals that came of reading the file without it.
    """
    if sheet.lms == MOODLE or column in chosen_for(record, sheet, assignment):
        return
    read = _all_columns(record, sheet, assignment, column)
    guess = columns_for(record, sheet, [assignment]).get(assignment, column)
    note_column(record, sheet, assignment, column)
    theirs = [person for person in sheet.people if _maker(sheet, person, guess) != UNASSIGNED]
    with_both = sum(_maker(sheet, person, column) != UNASSIGNED for person in theirs)
    if 2 * with_both < len(theirs) or not theirs:
        note_column(record, sheet, assignment, guess)  # It is another section's.
    for (student, by), (_, person) in zip(excusers(record, sheet, assignment, column, rows), rows):
        for maker in {_maker(sheet, person, each) for each in (*read, guess)} - {by}:
            if (known := record.allowances.get((assignment, student, maker))) and known.excused:
                record.allowances.remove(known)


def _all_columns(record: Record, sheet: Sheet, assignment: str, column: Column) -> set[Column]:
    named = columns_for(record, sheet, [assignment]).values()
    titled = (each for each in named if topic_of(each.title))
    return {column, *titled, *chosen_for(record, sheet, assignment)}


def _maker(sheet: Sheet, person: Person, column: Column) -> str:
    """Who a cell says has excused its student, or "" for no one."""
    cell = person.row[column.index].casefold()
    return sheet.lms if cell in EXCUSED else UNASSIGNED * (cell == NOT_SET)


def _are_sittings(record: Record, one: str, other: str) -> bool:
    """Whether these are exams with few students in common, which may then share a column."""
    ours, theirs = ({seat.student for seat in record.seats.under(name)} for name in (one, other))
    return 2 * len(ours & theirs) <= min(len(ours), len(theirs)) > 0
