"""Writing scores into one column of an LMS's gradebook file."""

from contextlib import suppress

from autograder.dates import read_date
from autograder.errors import Refusal
from autograder.intake.columns import full_marks
from autograder.intake.excusals import EXCUSED, NOT_SET
from autograder.intake.sheet import Column, Person, Sheet
from autograder.intake.uploads import MOODLE
from autograder.table import number
from autograder.wording import counted, figure

ENGLISH_DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")


class ColumnFiller:
    """Changes only the cells that it must, and notes why it leaves any."""

    def __init__(self, sheet: Sheet, column: Column, out_of: float | None = None) -> None:
        self.sheet, self.column, self._mark = sheet, column, sheet.decimal_mark()
        self.out_of = number(column.points or "") or out_of or full_marks(column)
        """What scores are scaled to, or None if the file does not say."""
        self.count = 0
        self.notes: list[str] = []

    def put(
        self,
        person: Person,
        label: str,
        score: float | None,
        out_of: float,
        excused: bool = False,
        is_make_up: bool = False,
    ) -> None:
        """Give a row its score. `label` is what the notes call the student.

        Only the score of a make-up takes the place of an EX.
        """
        before, note = person.row[self.column.index], self.notes.append
        if score is None or (before.casefold() in EXCUSED and not is_make_up):
            if number(before) is not None or before.casefold() in EXCUSED:
                note(f"{label} keeps the {before} that the file had.")
            return
        if person.draft:
            note(f"{label} left the work as a draft in Moodle.")
        if excused:
            return note(f"{label} is excused, and gets no grade.")
        if before.casefold() == NOT_SET:
            return note(f"{label} keeps the N/A: Canvas has not assigned them this work.")
        if person.locked:
            return note(f"{label} gets no grade: Moodle has it locked or overridden.")
        if self.out_of and not out_of:
            raise Refusal(
                f'The work for "{self.column.header}" has no points to scale to the LMS\'s.'
            )
        if self.out_of:
            score *= self.out_of / out_of
            if self.sheet.lms == MOODLE and round(score, 2) > self.out_of:
                note(f"{label} is capped: Moodle takes no extra credit.")
                score = self.out_of
        text = figure(score).replace(".", self._mark)
        if number(before) != number(text):
            self.sheet.table.put(person.row, self.column.index, text)
            self._translate_time_graded(person)
            if number(before) is not None or before.casefold() in EXCUSED:
                note(f"{label} had {before} and now has {text}.")
        self.count += 1

    def summary(self, what: str) -> str:
        """A sentence on how many cells were filled, and on what scale."""
        scale = "not scaled, because the file does not give its points"
        if self.out_of:
            scale = f"out of {figure(self.out_of)}"
        return f'{what}: {counted(self.count, "grade")} in "{self.column.header}", {scale}.'

    def _translate_time_graded(self, person: Person) -> None:
        """Moodle skips a row that has changed since this time, which it reads only in English."""
        column = self.sheet.graded_at
        if column is not None and not person.row[column].startswith(ENGLISH_DAYS):
            with suppress(ValueError):
                time = read_date(person.row[column])
                self.sheet.table.put(person.row, column, f"{time:%Y-%m-%d %H:%M}")
