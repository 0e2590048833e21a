import csv
import io
import shutil
import time
from collections import defaultdict
from contextlib import redirect_stderr, redirect_stdout
from datetime import datetime
from pathlib import Path

import pytest
from typer.main import get_command

from autograder.classroom import open_record
from autograder.cli import app
from autograder.record import staleness
from autograder.record.results import current_result, save_result, stored_result
from autograder.rules.lateness import in_order
from autograder.rules.results import ExerciseResult, NotebookResult, Result
from autograder.times import now
from tests.lms.synthetic import A, as_csv, zipped
from tests.notebooks import ROOT

DESCENT = get_command(app)
"""Built once, since that takes longer than most commands do."""


class Teacher:
    """An instructor in a course of their own that holds assignment 3."""

    def __init__(self, root):
        self.root = root

    def run(self, *words, fails=False):
        said = io.StringIO()
        with redirect_stdout(said), redirect_stderr(said), pytest.raises(SystemExit) as end:
            DESCENT.main([str(word) for word in words], "descent")
        assert end.value.code == int(fails), said.getvalue()
        return said.getvalue()

    def collect(self, files, *options, assignment=A, fails=False):
        Path("download.zip").write_bytes(files if isinstance(files, bytes) else zipped(files))
        return self.run("collect", assignment, "download.zip", *options, fails=fails)

    def sheet(self, rows, name="lms.csv"):
        """Save an LMS's gradebook, and return the option that names it."""
        Path(name).write_bytes(as_csv(rows).encode())
        return "--gradebook", name

    def exported(self, *options):
        """The rows of the plain CSV, or of the totals, by student."""
        self.run("export", *options, "--output", "reports/out.csv")
        with open("reports/out.csv", encoding="utf-8-sig", newline="") as file:
            return {row["student"]: row for row in csv.DictReader(file)}

    def scores(self):
        return {student: row["score"] for student, row in self.exported().items()}

    def add_assignment(self, name):
        """Another week, with the same notebook."""
        for folder in ("source", "release"):
            shutil.copytree(self.root / folder / A, self.root / folder / name)

    def submitted(self):
        """Each student's files, by path."""
        return {
            folder.parent.name: {
                path.relative_to(folder).as_posix(): path.read_bytes()
                for path in folder.rglob("*")
                if path.is_file()
            }
            for folder in self.root.glob(f"submitted/*/{A}")
        }

    def configure(self, line):
        with open("nbgrader_config.py", "a") as config:
            config.write(f"{line}\n")

    def gradebook(self):
        """nbgrader's own."""
        from nbgrader.api import Gradebook

        return Gradebook("sqlite:///gradebook.db", "descent")

    def attempts(self, assignment=A):
        """Each folder's attempts, oldest first."""
        with open_record() as record:
            found = defaultdict(list)
            for attempt in in_order(record.attempts_at(assignment)):
                found[record.students[attempt.owner].folder].append(attempt)
            return dict(found)

    def mark(self, student, cell, points, comment=None):
        """What formgrader stores when a score and a comment are typed."""
        with self.gradebook() as gradebook:
            grade = gradebook.find_grade(cell, A, A, student)
            grade.manual_score, grade.needs_manual_grade = points, False
            if comment:
                gradebook.find_comment(cell, A, A, student).manual_comment = comment
            gradebook.db.commit()

    def grade_and_zero_blanks(self):
        """A blank written answer waits for a person, who here gives it 0."""
        self.run("grade")
        with open_record() as record:
            results = {s: stored_result(record, a[-1]) for s, a in self.attempts().items()}
        for student, result in results.items():
            for exercise in result.exercises if result else ():
                if exercise.manual and not (exercise.attempted or exercise.review):
                    self.mark(student, exercise.cell, 0)

    def grade_by_number(self):
        """Store results as grading would, for files that hold only their score out of 18."""
        with open_record() as record, record.writing():
            for attempt in (a for a in record.attempts if not record.places[a.id].is_missing):
                name, files = attempt.assignment, record.files_of(attempt)
                if any(n.endswith(".ipynb") for n in files) and not current_result(record, attempt):
                    (text,) = (p.read_text() for n, p in files.items() if n.endswith(".ipynb"))
                    exercises = [ExerciseResult("e", name, "e", 18, float(text.split()[0]))]
                    tests = staleness.tests_digest(
                        record.course, name, record.paper_of(name, attempt.owner)
                    )
                    digest, book = record.places[attempt.id].digest, NotebookResult(name)
                    book.exercises = exercises
                    save_result(record, attempt, Result(name, "", digest, tests, [book]))

    def filled(self, rows, column, *options):
        """One column of the gradebook that `descent export` fills, without its heading rows."""
        self.run("export", *self.sheet(rows), *options, "--output", "reports/filled.csv")
        with open("reports/filled.csv", encoding="utf-8", newline="") as file:
            cells = [row[column] for row in csv.reader(file)]
        Path("reports/filled.csv").unlink()
        return cells[3 if rows[0][0] == "Student" else 1 :]

    def totals(self):
        return {student: row["total"] for student, row in self.exported("--totals").items()}

    def page(self, student):
        return self.root / "feedback" / student / A / f"{A}.html"


@pytest.fixture
def teacher(tmp_path, monkeypatch):
    root = tmp_path / "course"
    for folder in ("source", "release"):
        shutil.copytree(ROOT / folder / A, root / folder / A)
    shutil.copy(ROOT / "nbgrader_config.py", root)
    monkeypatch.chdir(root)
    monkeypatch.setenv("JUPYTER_CONFIG_DIR", str(tmp_path / "jupyter"))
    # Missing work counts in a total only once it is due, which here is in the autumn of 2026.
    monkeypatch.setattr("autograder.record.grades.now", lambda: max(now(), datetime(2026, 12, 31)))
    return Teacher(root)


@pytest.fixture
def in_new_york(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "America/New_York")
        time.tzset()
        yield
    time.tzset()
