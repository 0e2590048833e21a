"""`nbgrader export`, with the scores of `descent export` in nbgrader's own columns."""

from pathlib import Path

from nbgrader.api import Gradebook
from nbgrader.plugins import CsvExportPlugin

from autograder.classroom import open_record
from autograder.course_folder import Course
from autograder.errors import Refusal
from autograder.export.overwriting import Cells, has_grade, write_csv
from autograder.export.plain import as_csv, figures
from autograder.marking.rescoring import follow_rubrics
from autograder.record.grades import class_grades, collected
from autograder.record.record import Record

COLUMNS = [
    *("assignment", "duedate", "timestamp", "student_id", "last_name", "first_name", "email"),
    *("raw_score", "late_submission_penalty", "score", "max_score", "status"),
]


class FinalGradesExport(CsvExportPlugin):
    """nbgrader's own gives unfinished work a low score, and missing work 0."""

    def export(self, gradebook: Gradebook) -> None:
        gradebook.db.rollback()  # Another connection may write to it.
        try:
            with open_record(Course.of(self)) as record:
                self._export(record)
        except Refusal as refusal:
            self.parent.fail("%s", refusal)

    def _export(self, record: Record) -> None:
        wanted, rows = set(map(str, self.student)), [COLUMNS]
        now: Cells = {}
        for assignment in collected(record, list(map(str, self.assignment))):
            follow_rubrics(record, [assignment])
            grades = class_grades(record, assignment)
            for grade in sorted(
                (*grades.counting, *grades.missing), key=lambda g: g.student.folder
            ):
                who = grade.student
                if wanted and who.folder not in wanted:
                    continue
                counts = [grade.shown.attempt] if grade.shown else grade.attempts
                time = counts[-1].time if counts else None
                names = who.last_name, who.first_name, who.email
                facts = (assignment, grades.due, time, who.folder, *names)
                done = grade.score is not None
                scores = (grade.earned, grade.penalty, grade.score) if done else (None,) * 3
                points = figures(*scores, grade.out_of if grade.exercises else None)
                status = "excused" if grade.excused else grade.status
                rows.append([*(str(fact or "") for fact in facts), *points, status])
                now[assignment, who.folder] = has_grade(grade)
        path = Path(self.to or "grades.csv")
        if kept := write_csv(record, path, as_csv(rows, "utf-8"), now):
            self.log.warning("%s", kept)
        self.log.info("Wrote %s. Unfinished or missing work has no score.", path)
