"""Which column of an LMS's gradebook is which assignment's, and what it is marked out of."""

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

from autograder.errors import Refusal
from autograder.intake.sheet import Column, Sheet
from autograder.intake.uploads import MOODLE
from autograder.record.record import Record
from autograder.rules.names import words_in
from autograder.table import number

FILLER = {"assignment", "homework", "hw", "the", "a", "and"}


class NoColumn(Refusal):
    """The instructor must choose one of `columns`, which are headers."""

    def __init__(self, why: str, sheet: Sheet) -> None:
        self.columns = [column.header for column in sheet.columns]
        headers = ", ".join(f'"{header}"' for header in self.columns)
        super().__init__(f"{why}; the file has {headers or 'no assignment in it'}.")


def columns_for(record: Record, sheet: Sheet, assignments: Iterable[str]) -> dict[str, Column]:
    """The column of each of these assignments that has one named after it.

    A number alone, as in "Assignment 3", gives way to the columns that the instructor has chosen.
    """
    taken = {c for each in record.schedules for c in chosen_for(record, sheet, each.assignment)}
    found = {}
    for name in assignments:
        if column := column_for(sheet, name, _titles_of(record, name)):
            is_free = not (record.schedule(name).columns or column in taken)
            if is_free or topic_of(column.title) or column in chosen_for(record, sheet, name):
                found[name] = column
    return found


def chosen_for(record: Record, sheet: Sheet, assignment: str) -> list[Column]:
    """The file's columns to which the instructor has sent an assignment's grades."""
    names = record.schedule(assignment).columns
    return [c for c in sheet.columns if names and (_id_of(c) in names or c.title in names)]


def note_column(
    record: Record, sheet: Sheet, assignment: str, column: Column, is_its: bool = True
) -> None:
    """Note that a column is an assignment's, or that it is not. It needs `record.writing`.

    Its id outlasts a new title, and its title holds for another section's file.
    """
    schedule, names = record.schedule(assignment), [_id_of(column), column.title]
    others = [name for name in schedule.columns if name not in names]
    own = names[:1] if _called(sheet, column.title)[1:] else names
    record.schedules.put(replace(schedule, columns=(*others, *own * is_its)))


def _id_of(column: Column) -> str:
    """Canvas's and Blackboard's headers end in one. Brightspace's is all that there is."""
    found = re.search(r"\(\d+\)$|\|\s*\w+$", column.header)
    return found[0] if found else column.header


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

    topics = {topic_of(known) for known in (assignment, *titles)}
    chapter = words_in(assignment)[0].lstrip("0")

    def fits(title: str) -> bool:
        if topic := topic_of(title):
            return topic in topics
        return [word.lstrip("0") for word in words_in(title)] == ["assignment", chapter]

    found = [c for c in sheet.columns if c.title in titles]
    found = found or [c for c in sheet.columns if fits(c.title)]
    return found[0] if len(found) == 1 else None


def topic_of(title: str) -> frozenset[str]:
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
