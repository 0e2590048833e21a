"""Grades and totals as plain CSV files."""

import csv
import io
from collections.abc import Iterable, Sequence
from pathlib import Path

from autograder.export.overwriting import has_grade, write_csv
from autograder.export.summaries import about, exceptions, totals_of
from autograder.listing import Outcome
from autograder.record.grades import ClassGrades
from autograder.record.record import Record
from autograder.rules.grades import GRADED
from autograder.wording import counted, figure

PLAIN_COLUMNS = "assignment student name score max_score late_penalty status detail"


def export_plain(record: Record, classes: Sequence[ClassGrades], output: Path) -> Outcome:
    """Write a row for each student and assignment."""
    rows, told = [PLAIN_COLUMNS.split()], Outcome()
    for grades in classes:
        for g in sorted((*grades.counting, *grades.missing), key=lambda g: g.student.folder):
            points = figures(g.score, g.out_of if g.exercises else None, g.penalty or None)
            remarks = g.detail, "an earlier attempt counts" * g.is_earlier, "excused" * g.excused
            who, detail = (g.student.folder, g.student.shown_name), "; ".join(filter(None, remarks))
            rows.append([grades.assignment, *who, *points, g.status, detail])
        done = counted(sum(grade.status == GRADED for grade in grades.handed_in), "grade")
        told.sentences.append(f"{grades.assignment}: {done}.")
        told.listings |= about(grades.assignment, exceptions(grades))
    now = {(c.assignment, g.student.folder): has_grade(g) for c in classes for g in c.counting}
    told.sentences.append(write_csv(record, output, as_csv(rows), now))
    return told


def export_totals(record: Record, classes: Sequence[ClassGrades], output: Path) -> Outcome:
    """Write a row for each student, with a per cent for each assignment and for the term."""
    assignments, totals, listings = totals_of(record, classes)
    notes = ["dropped", "missing", "excused", "status", "detail"]
    rows = [["student", "name", "email", *assignments, "total", *notes]]
    for t in totals:
        percents = (100 * t.shares[name] if name in t.shares else None for name in assignments)
        lists = (" ".join(names) for names in (t.dropped, t.missing, t.excused))
        who, why = (t.student.folder, t.student.shown_name, t.student.email), "; ".join(t.obstacles)
        rows.append([*who, *figures(*percents, t.percent), *lists, t.status, why])
    now = {("total", total.student.folder): total.percent is not None for total in totals}
    kept = write_csv(record, output, as_csv(rows), now)
    return Outcome([f"{counted(sum(now.values()), 'total')}.", kept], listings)


def figures(*numbers: float | None) -> list[str]:
    """A cell for each number, which is empty for None."""
    return ["" if value is None else figure(value) for value in numbers]


def as_csv(rows: Iterable[list[str]], encoding: str = "utf-8-sig") -> bytes:
    """A CSV file's content. The byte-order mark tells Excel that it is UTF-8."""
    text = io.StringIO()
    csv.writer(text).writerows(map(_as_text, row) for row in rows)
    return text.getvalue().encode(encoding, "replace")


def _as_text(cell: str) -> str:
    """A spreadsheet would run a cell that begins like a formula."""
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell
