"""Reading from an LMS's gradebook who need not hand an assignment in.

An assignment's columns are the one with its title and all that it has filled, such as one for each
section. `EX` in any of them excuses, and so does `N/A` in all of them.
"""

from collections.abc import Collection, Iterator, Mapping

from autograder.edition import chapter_of
from autograder.intake.columns import columns_for, filled_by, note_column, topic_of
from autograder.intake.sheet import Column, Person, Sheet
from autograder.intake.uploads import MOODLE
from autograder.intake.worksheets import Rows
from autograder.record.record import Record
from autograder.rules.facts import UNASSIGNED, Allowance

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
            c for c in filled_by(record, sheet, name) + titled if is_asked or c in marked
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


def take_in_excusals(
    record: Record, sheet: Sheet, assignment: str, column: Column, rows: Rows
) -> Iterator[Allowance]:
    """Keep the excusals in an assignment's columns, and end those that the file shows misread."""
    named = columns_for(record, sheet, [assignment]).get(assignment, column)
    wrong = {named} if _was_misguessed(sheet, named, column) else set()
    columns = {column, named, *filled_by(record, sheet, assignment)} - wrong
    for student, person in rows:
        makers = {_maker(sheet, person, each) for each in columns}
        by = sheet.lms if sheet.lms in makers else UNASSIGNED * (makers == {UNASSIGNED})
        misread = {_maker(sheet, person, each) for each in wrong} | makers & {UNASSIGNED}
        for known in (record.allowances.get((assignment, student, m)) for m in misread - {by}):
            if known and known.excused:
                record.allowances.remove(known)
        if by:
            known = record.allowances.get(key := (assignment, student, by))
            yield record.allowances.put(known or Allowance(*key, excused=True))


def keep_column(record: Record, sheet: Sheet, assignment: str, column: Column) -> None:
    """Note that a column is this assignment's and no other's. It needs `record.writing`."""
    if sheet.lms == MOODLE or filled_by(record, sheet, assignment)[:1] == [column]:
        return
    for other in (each.assignment for each in record.schedules):
        if not _are_sittings(record, assignment, other):
            note_column(record, sheet, other, column, is_its=False)
    named = columns_for(record, sheet, [assignment]).get(assignment)
    if named and _was_misguessed(sheet, named, column):
        note_column(record, sheet, assignment, named, is_its=False)
    if named != column or not topic_of(column.title):
        note_column(record, sheet, assignment, column)


def _maker(sheet: Sheet, person: Person, column: Column) -> str:
    """Who a cell says has excused its student, or "" for no one."""
    cell = person.row[column.index].casefold()
    return sheet.lms if cell in EXCUSED else UNASSIGNED * (cell == NOT_SET)


def _was_misguessed(sheet: Sheet, named: Column, column: Column) -> bool:
    """Whether `column` corrects one that was chosen by its number, and is no section's."""
    makers = (_maker(sheet, person, named) for person in sheet.people)
    return named != column and not topic_of(named.title) and UNASSIGNED not in makers


def _are_sittings(record: Record, one: str, other: str) -> bool:
    """Whether these are exams with few students in common, which may then share a column."""
    ours, theirs = ({seat.student for seat in record.seats.under(name)} for name in (one, other))
    return 2 * len(ours & theirs) <= min(len(ours), len(theirs)) > 0
