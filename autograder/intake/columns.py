"""Which column of an LMS's gradebook is which assignment's, and what it is marked out of."""

import json
import re
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress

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
    """The column of each of these assignments that has one named after it."""
    found = {name: column_for(sheet, name, _titles_of(record, name)) for name in assignments}
    return {name: column for name, column in found.items() if column}


def columns_to_read(
    record: Record, sheet: Sheet, assignments: Collection[str], filled: Mapping[str, Column] = {}
) -> dict[str, Column]:
    """The columns of these assignments, and of any other with work from which one is excused.

    One that the instructor has `filled`, now or before, outranks one with an assignment's name.
    """
    if sheet.lms == MOODLE:
        return columns_for(record, sheet, assignments)
    excusals = (*EXCUSED, NOT_SET)
    cells = ((c, person.row[c.index]) for c in sheet.columns for person in sheet.people)
    marked = {column for column, cell in cells if cell.casefold() in excusals}
    others = sorted({attempt.assignment for attempt in record.attempts if marked})
    names = sorted([*assignments, *others], key=lambda name: bool(record.schedule(name).resit_of))
    named = [(n, c) for n in names for c in sheet.columns if c.header == record.schedule(n).column]
    found, chapters = dict[str, Column](), dict[Column, str]()
    for name, column in (*filled.items(), *named, *columns_for(record, sheet, names).items()):
        if name not in found and chapters.setdefault(column, chapter_of(name)) == chapter_of(name):
            found[name] = column
    return {n: column for n, column in found.items() if n in assignments or column in marked}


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
    wanted = name.strip().casefold()
    found = [c for c in sheet.columns if wanted in (c.header.casefold(), c.title.casefold())]
    if len(found) != 1:
        raise NoColumn(f'No one column is called "{name}"', sheet)
    return found[0]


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
