"""Reading from an LMS's gradebook who need not hand an assignment in.

A student's cell is in the last column that the assignment's grades went to and that is not `N/A`.
An `EX` in another of its columns, or in one that is also another assignment's, is asked about.
"""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from itertools import permutations

from autograder.intake.columns import (
    are_related,
    chosen_for,
    columns_for,
    columns_of,
    named_after,
    note_column,
    takers,
    topic_of,
)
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
    """A column of each of these assignments, and if anyone is excused, of the others too.

    `own` has those that are being filled. Another's is not guessed from its number.
    """
    if sheet.lms == MOODLE:
        return columns_for(record, sheet, assignments)
    marked = any(_maker(sheet, p, c) for c in sheet.columns for p in sheet.people)
    names = {*assignments, *(each.assignment for each in record.attempts if marked)}
    named = columns_for(record, sheet, names - {*own})
    named = {n: c for n, c in named.items() if n in assignments or topic_of(c.title)} | dict(own)

    def is_its_alone(name: str, column: Column) -> bool:
        rivals = (n for n in (own if name in assignments else named) if named[n] == column)
        return are_related(record, name, *rivals) and not takers(record, sheet, column, name)

    found = {name: column for name, column in named.items() if is_its_alone(name, column)}
    found |= {name: chosen[0] for name in names if (chosen := chosen_for(record, sheet, name))}
    others = (
        name for name in sorted(found) if not _is_its_exams(record, sheet, name, found[name], own)
    )
    return {name: found[name] for name in others} | dict(own)


def excusals_in(
    record: Record, sheet: Sheet, assignment: str, column: Column, rows: Rows
) -> Iterator[Allowance]:
    """The excusals that the rows have in this column and in the assignment's others."""
    trusted = list(dict.fromkeys([column, *chosen_for(record, sheet, assignment)]))
    named = named_after(record, sheet, assignment) or column
    sharers = {each: takers(record, sheet, each, assignment) for each in (*trusted, named)}
    columns = trusted if sharers[named] else [*trusted, named]
    has_all = len(trusted) >= len(record.schedule(assignment).columns)
    mixed = {pair: not are_apart(sheet, *pair) for pair in permutations(trusted, 2)}
    for student, person in rows:
        cells = {each: _maker(sheet, person, each) for each in columns}
        own = next((each for each in trusted if cells[each] != UNASSIGNED), None)
        if place := next((each for each in columns if cells[each] == sheet.lms), None):
            is_sure = place == own
        elif not own:
            place, is_sure = column, has_all and {*cells.values()} == {UNASSIGNED}
        else:  # Columns that have the same students are not two sections'. One may be a slip.
            place, is_sure = next((c for c in trusted if cells[c] and mixed[c, own]), None), False
        if place:
            is_sure &= not any(_is_set(record, name, student) for name in sharers[place])
            said = Allowance(assignment, student, cells[place], column=place.header)
            yield replace(said, excused=is_sure, in_doubt=not is_sure)


def keep_excusal(record: Record, said: Allowance) -> Allowance:
    """Keep an excusal. One that the instructor has ended is asked about if its column is new."""
    known = record.allowances.get(record.allowances.key_of(said))
    if not known or (known.in_doubt and said.excused):
        return record.allowances.put(said)
    if said.excused and not known.excused and known.column not in ("", said.column):
        return record.allowances.put(replace(said, excused=False, in_doubt=True))
    return known


def choose_column(
    record: Record, sheet: Sheet, assignment: str, column: Column, rows: Rows
) -> None:
    """Note the column that an assignment's grades are sent to. It needs `record.writing`.

    The file must then bear out the excusals from its other columns, and others' from this one.
    """
    note_column(record, sheet, assignment, column)
    in_file = dict(rows)
    read = (a for a in record.allowances if a.column and (a.excused or a.in_doubt))
    shaken = [a for a in read if (a.assignment == assignment) != (a.column == column.header)]
    said = {
        record.allowances.key_of(each): each
        for name in {a.assignment for a in shaken}
        for each in excusals_in(record, sheet, name, column, list(in_file.items()))
    }
    for known in (each for each in shaken if each.student in in_file):
        if again := said.get(record.allowances.key_of(known)):
            record.allowances.put(again)
        elif known.by == UNASSIGNED:
            record.allowances.remove(known)
        else:
            record.allowances.put(replace(known, excused=False, in_doubt=True))


def are_apart(sheet: Sheet, one: Column, other: Column) -> bool:
    """Whether, as with two sections, under half of those in one column are in the other too."""
    theirs = [person for person in sheet.people if _maker(sheet, person, one) != UNASSIGNED]
    in_both = sum(_maker(sheet, person, other) != UNASSIGNED for person in theirs)
    return not theirs or 2 * in_both < len(theirs)


def _maker(sheet: Sheet, person: Person, column: Column) -> str:
    """Who a cell says has excused its student, or "" for no one."""
    cell = person.row[column.index].casefold()
    return sheet.lms if cell in EXCUSED else UNASSIGNED * (cell == NOT_SET)


def _is_its_exams(
    record: Record, sheet: Sheet, name: str, column: Column, own: Mapping[str, Column]
) -> bool:
    """Whether this is a resit, and the column is its first exam's."""
    first = record.schedule(name).resit_of
    return bool(first) and column in (own.get(first), *columns_of(record, sheet, first))


def _is_set(record: Record, assignment: str, student: str) -> bool:
    """Whether a student has this work to do. An exam is only for its roster."""
    return not record.seats.under(assignment) or bool(record.seats.get((assignment, student)))
