"""Which column of an LMS's gradebook is which assignment's, and what it is marked out of."""

import json
import re
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import replace

from autograder.edition import chapter_of
from autograder.errors import Refusal
from autograder.intake.sheet import Column, Sheet
from autograder.intake.uploads import MOODLE
from autograder.record.record import Record
from autograder.rules.names import words_in
from autograder.table import number

FILLER = {"assignment", "homework", "hw", "the", "a", "and"}
EXCUSED, NOT_SET = ("ex", "excused", "exempt"), "n/a"
"""What stands in the cell of a student who need not hand the work in."""


class NoColumn(Refusal):
    """The instructor must choose one of `columns`, which are headers."""

    def __init__(self, why: str, sheet: Sheet) -> None:
        self.columns = [column.header for column in sheet.columns]
        headers = ", ".join(f'"{header}"' for header in self.columns)
        super().__init__(f"{why}; the file has {headers or 'no assignment in it'}.")


def columns_for(record: Record, sheet: Sheet, assignments: Iterable[str]) -> dict[str, Column]:
    """The column of each of these assignments that has one named after it.

    A number alone, as in "Assignment 3", gives way to where the instructor has sent any grades.
    """
    filled, found = _filled(record, sheet), {}
    for name in assignments:
        if column := column_for(sheet, name, _titles_of(record, name)):
            usual = filled.get(chapter_of(name))
            if _topic(column.title) or usual == column or not (usual or column in filled.values()):
                found[name] = column
    return found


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
    filled, named = _filled(record, sheet), columns_for(record, sheet, {*names} - {*own})
    found = {n: column for n, column in named.items() if n in assignments or _topic(column.title)}
    found |= {name: filled[chapter_of(name)] for name in names if chapter_of(name) in filled}
    found = {name: c for name, c in found.items() if c not in own.values()} | {**own}
    wanted = {name: c for name, c in found.items() if name in assignments or c in marked}
    return {n: c for n, c in wanted.items() if c != found.get(record.schedule(n).resit_of)}


def keep_column(record: Record, sheet: Sheet, assignment: str, column: Column) -> None:
    """Note that a column is this assignment's and no other's. It needs `record.writing`."""
    own = record.schedule(assignment)
    if sheet.lms == MOODLE or _filled(record, sheet).get(own.assignment) == column:
        return
    for each in record.schedules:
        others = (name for name in each.columns if column not in _called(sheet, name))
        record.schedules.put(replace(each, columns=tuple(others)))
    # A header also has an id, points or a weight, which differ from file to file.
    name = column.header if _called(sheet, column.title)[1:] else column.title
    if own.columns or not (topic := _topic(assignment)) or topic != _topic(column.title):
        record.schedules.put(replace(own, columns=(name, *record.schedule(assignment).columns)))


def other_columns(record: Record, sheet: Sheet, assignment: str, column: Column) -> set[Column]:
    """The columns besides this one that may have been read as the assignment's."""
    filled = (c for name in record.schedule(assignment).columns for c in _called(sheet, name))
    return {*filled, *columns_for(record, sheet, [assignment]).values()} - {column}


def _filled(record: Record, sheet: Sheet) -> dict[str, Column]:
    """By chapter: the last of this file's columns that it is noted to have filled."""
    names = ((each.assignment, name) for each in record.schedules for name in each.columns[::-1])
    return {chapter: found[0] for chapter, name in names if len(found := _called(sheet, name)) == 1}


def _titles_of(record: Record, assignment: str) -> set[str]:
    """What an assignment's notebooks call it, and what Blackboard's download did."""
    titles = {attempt.title for attempt in record.attempts_at(assignment) if attempt.title}
    for path in record.course.release(assignment).glob("*.ipynb"):
        with suppress(ValueError, LookupError, TypeError):
            cells = json.loads(path.read_bytes())["cells"]
            texts = ("".join(cell["source"]) for cell in cells if cell["cell_type"] == "markdown")
            titles.update([m[1].strip() for text in texts if (m := re.match("# +(.+)", text))][:1])
    return titles


def column_for(sheet: Sheet, assignment: str, titles: set[str]) -> Column | None:
    """The one column that is named after the assignment, by any of `titles` or by its number."""
    if sheet.lms == MOODLE:
        return sheet.columns[0]

    topics = {_topic(known) for known in (assignment, *titles)}
    chapter = words_in(assignment)[0].lstrip("0")

    def fits(title: str) -> bool:
        if topic := _topic(title):
            return topic in topics
        return [word.lstrip("0") for word in words_in(title)] == ["assignment", chapter]

    found = [c for c in sheet.columns if c.title in titles]
    found = found or [c for c in sheet.columns if fits(c.title)]
    return found[0] if len(found) == 1 else None


def _topic(title: str) -> frozenset[str]:
    """What a title is about. The number in "Quiz 2" is part of that; the one in "HW 2" is not."""
    words = words_in(title)
    return frozenset(
        word.lstrip("0")
        for before, word in zip(["hw", *words], words)
        if word not in FILLER and not (word.isdecimal() and before in FILLER)
    )


def column_called(sheet: Sheet, name: str) -> Column:
    """The column that the instructor named, by its whole header or by its title."""
    if len(found := _called(sheet, name)) != 1:
        raise NoColumn(f'No one column is called "{name}"', sheet)
    return found[0]


def _called(sheet: Sheet, name: str) -> list[Column]:
    wanted = name.strip().casefold()
    return [c for c in sheet.columns if wanted in (c.header.casefold(), c.title.casefold())]


def full_marks(column: Column) -> float | None:
    """What the LMS marks a column out of, or None if the file does not say."""
    if column.points is None:
        return None
    points = number(column.points)
    if not points:
        raise Refusal(
            f'"{column.header}" is marked out of "{column.points}", which is not a plain number '
            "above 0; have the LMS show it in points (as in 20 or 20.00) and download the file "
            "again, or, if it is in points, say how many with --out-of."
        )
    return points
