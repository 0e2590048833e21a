"""Reading from an LMS's gradebook who need not hand an assignment in."""

from collections.abc import Collection, Iterator, Mapping

from autograder.edition import chapter_of
from autograder.intake.columns import are_apart, columns_called, columns_for, last_filled, topic_of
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
    """These assignments' columns, and that of any other with work from which someone is excused.

    `own` has those that are being filled. Another's is not guessed from its number.
    """
    if sheet.lms == MOODLE:
        return columns_for(record, sheet, assignments)
    cells = ((c, person.row[c.index]) for c in sheet.columns for person in sheet.people)
    marked = {column for column, cell in cells if cell.casefold() in (*EXCUSED, NOT_SET)}
    names = sorted({*assignments, *(each.assignment for each in record.attempts if marked)})
    filled, named = last_filled(record, sheet), columns_for(record, sheet, {*names} - {*own})
    found = {n: column for n, column in named.items() if n in assignments or topic_of(column.title)}
    found |= {name: filled[chapter_of(name)] for name in names if chapter_of(name) in filled}
    found |= own

    def is_its_own(name: str) -> bool:
        if name not in assignments and marked.isdisjoint([found[name], named.get(name)]):
            return False
        rivals = [n for n in (own if name in assignments else found) if found[n] == found[name]]
        firsts = {each: record.schedule(each).resit_of or chapter_of(each) for each in rivals}
        sharers = (other for other, first in firsts.items() if first != chapter_of(name))
        return name in own or all(are_apart(record, name, other) for other in sharers)

    return {
        name: column
        for name, column in found.items()
        if is_its_own(name) and column != found.get(record.schedule(name).resit_of)
    }


def take_in_excusals(
    record: Record, sheet: Sheet, assignment: str, column: Column, rows: Rows
) -> Iterator[Allowance]:
    """Keep a column's excusals, and end those that this file shows to have been misread.

    Where a student has not been assigned `column`, another that the assignment has filled speaks.
    """

    def maker(person: Person, column: Column) -> str:
        cell = person.row[column.index].casefold()
        return sheet.lms if cell in EXCUSED else UNASSIGNED * (cell == NOT_SET)

    filled = [
        c for name in record.schedule(assignment).columns for c in columns_called(sheet, name)
    ]
    named = columns_for(record, sheet, [assignment]).get(assignment, column)
    was_guess = named not in (column, *filled) and not topic_of(named.title)
    for student, person in rows:
        makers = [maker(person, c) for c in (column, *filled, column if was_guess else named)]
        first = next((each for each in makers if each != UNASSIGNED), UNASSIGNED)
        by = sheet.lms if makers[-1] == sheet.lms else first
        misread = {maker(person, named) * was_guess, UNASSIGNED * (UNASSIGNED in makers)} - {by}
        for known in (record.allowances.get((assignment, student, each)) for each in misread):
            if known and known.excused:
                record.allowances.remove(known)
        if by:
            known = record.allowances.get(key := (assignment, student, by))
            yield record.allowances.put(known or Allowance(*key, excused=True))
