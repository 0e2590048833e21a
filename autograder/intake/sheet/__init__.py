"""An LMS's gradebook file: which rows are students, and which columns take grades."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from autograder.errors import Refusal
from autograder.intake.archive import dates_of
from autograder.intake.sheet import blackboard, brightspace, canvas, moodle
from autograder.intake.sheet.parts import Column, Person, Sheet
from autograder.table import Row, readings

__all__ = ["Column", "Person", "Sheet", "find_sheet", "read_sheet"]

MAX_TITLE_ROWS = 20


def read_sheet(path: Path) -> Sheet:
    """Recognise a gradebook by its header, wherever that is and however its cells are separated."""
    if not (sheet := find_sheet(path)):
        raise Refusal(
            f"{path.name} has no header that descent knows. Give the gradebook from Canvas or "
            "Blackboard, Brightspace's in English, or a Moodle assignment's grading worksheet. "
            "Keep its first columns as they are. Gradescope takes no grades from a file."
        )
    if not sheet.people:
        raise Refusal(f"{path.name} names no one.")
    return sheet


def find_sheet(path: Path, is_wanted: Callable[[Sheet], bool] = bool) -> Sheet | None:
    """The gradebook in a table, or None if the table is no LMS's or is not wanted."""
    for table in readings(path):
        filled = [row for row in table.rows if any(cell.strip() for cell in row.cells)]
        for i, header in enumerate(filled[:MAX_TITLE_ROWS]):
            rows = [row for row in filled[i + 1 :] if row.cells != header.cells]
            for lms in (brightspace, blackboard, canvas, moodle):
                if sheet := lms.read(table, header, rows):
                    if not is_wanted(sheet):
                        return None
                    _check_rows(path, sheet, header)
                    return replace(sheet, name=path.name, saved=dates_of(path)[-1])
    return None


def _check_rows(path: Path, sheet: Sheet, header: Row) -> None:
    if sheet.table.damaged_at:
        raise Refusal(f"{path.name} has a stray quotation mark on line {sheet.table.damaged_at}.")
    firsts: dict[str, Person] = {}
    for person in sheet.people:
        if person.user and (first := firsts.setdefault(person.user, person)).name != person.name:
            raise Refusal(
                f"Lines {first.row.line} and {person.row.line} of {path.name} give two people the "
                f"id {person.user}; download the file from the LMS again."
            )
        if any(cell.strip() for cell in person.row.cells[len(header.cells) :]):
            raise Refusal(
                f"Line {person.row.line} of {path.name} has more cells than the header, so its "
                "grade could land in the wrong column; download the file from the LMS again."
            )
