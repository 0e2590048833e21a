"""Which column of an LMS's gradebook is which assignment's, and what it is marked out of."""

import json
import re
from collections.abc import Iterable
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


class NoColumn(Refusal):
    """The instructor must choose one of `columns`, which are headers."""

    def __init__(self, why: str, sheet: Sheet) -> None:
        self.columns = [column.header for column in sheet.columns]
        headers = ", ".join(f'"{header}"' for header in self.columns)
        super().__init__(f"{why}; the file has {headers or 'no assignment in it'}.")


def columns_for(record: Record, sheet: Sheet, assignments: Iterable[str]) -> dict[str, Column]:
    """The column that each of these assignments fills, unless the instructor names one.

    A number alone, as in "Assignment 3", gives way to the columns that the instructor has named.
    """
    found = {}
    for name in assignments:
        if column := named_after(record, sheet, name):
            is_taken = any(column in chosen_for(record, sheet, n) for n in _unrelated(record, name))
            is_last = [column] == chosen_for(record, sheet, name)[:1]
            if topic_of(column.title) or (
                (is_last or not record.schedule(name).columns) and not is_taken
            ):
                found[name] = column
    return found


def named_after(record: Record, sheet: Sheet, assignment: str) -> Column | None:
    """The one column that has a title of the assignment's, or else its number."""
    return column_for(sheet, assignment, _titles_of(record, assignment))


def takers(record: Record, sheet: Sheet, column: Column, besides: str) -> list[str]:
    """The assignments whose grades last went to a column, besides one and its relatives."""
    return [n for n in _unrelated(record, besides) if [column] == chosen_for(record, sheet, n)[:1]]


def _unrelated(record: Record, name: str) -> list[str]:
    return [s.assignment for s in record.schedules if not are_related(record, s.assignment, name)]


def are_related(record: Record, *names: str) -> bool:
    """Whether these are one assignment and its copy, or one exam and its resits."""
    return len({record.schedule(name).resit_of or chapter_of(name) for name in names}) == 1


def chosen_for(record: Record, sheet: Sheet, assignment: str) -> list[Column]:
    """The file's columns to which an assignment's grades have been sent, the latest first.

    An id outlasts a new title, and a title holds for a file with none of the ids.
    """
    schedule = record.schedule(assignment)
    found = [c for id_ in schedule.columns for c in sheet.columns if _id_of(c) == id_]
    return found or [c for title in schedule.titles for c in sheet.columns if c.title == title]


def columns_of(record: Record, sheet: Sheet, assignment: str) -> list[Column]:
    """Every column of the file that an assignment has filled, or would."""
    named = columns_for(record, sheet, [assignment]).values()
    return [*chosen_for(record, sheet, assignment), *named]


def note_column(record: Record, sheet: Sheet, assignment: str, column: Column) -> None:
    """Note that an assignment's grades are sent to a column. It needs `record.writing`."""
    schedule = record.schedule(assignment)
    title = [column.title] * (len(_called(sheet, column.title)) == 1)
    ids, titles = [_id_of(column), *schedule.columns], [*title, *schedule.titles]
    kept = replace(schedule, columns=(*dict.fromkeys(ids),), titles=(*dict.fromkeys(titles),))
    record.schedules.put(kept)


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
