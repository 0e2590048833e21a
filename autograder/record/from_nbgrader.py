"""Taking in what people have entered in nbgrader: scores, comments, names, due dates."""

import json
from collections.abc import Iterator
from dataclasses import replace
from datetime import timedelta
from functools import cache
from pathlib import Path
from typing import Any

from autograder.dates import to_end_of_day
from autograder.exam_folder import clock_of
from autograder.notebooks.cells import Unreadable, read_cells
from autograder.record.gradebook import GRADES, Gradebook, Row, read_time, span_seconds, time_text
from autograder.record.grades import give_mark, rubric_of
from autograder.record.record import Record, Uncopied
from autograder.record.results import result_path
from autograder.rules.facts import INSTRUCTOR, LEFT, LOGIN, Alias, Allowance, Attempt, Student
from autograder.rules.lateness import in_order
from autograder.rules.marks import Marking, Question
from autograder.rules.names import words_of
from autograder.rules.results import BLANK, TASK, answer_digest
from autograder.term import Term

FORMGRADER, NBGRADER = "formgrader", "nbgrader"
UPGRADING = "upgrading"
"""The record's note of an old gradebook's values, until the corrected grades are listed."""
UNKNOWN = "unknown"
"""Equal to no digest, so a mark with no trace of its answer waits for a person."""

ENTERED = ("manual_score", "extra_credit", "manual_comment", "needs_manual_grade")
CHANGED = """
    SELECT k.id FROM descent_copied_grade k JOIN grade g ON g.id = k.id
    LEFT JOIN comment m ON m.id = k.comment_id
    WHERE COALESCE(g.manual_score, -1) <> COALESCE(k.manual_score, -1)
    OR COALESCE(g.extra_credit, 0) <> COALESCE(k.extra_credit, 0)
    OR COALESCE(m.manual_comment, '') <> COALESCE(k.manual_comment, '')
    OR g.needs_manual_grade <> k.needs_manual_grade
"""
UNCOPIED = "SELECT id FROM grade WHERE id NOT IN (SELECT id FROM descent_copied_grade)"


def copied_values(gradebook: Gradebook) -> dict[str, Any]:
    """What was last copied in or taken in, by name, other than the grades."""
    if "descent_copied" not in gradebook.tables():
        return {}
    rows = gradebook.rows("SELECT * FROM descent_copied")
    return {row["id"]: json.loads(row["value"]) for row in rows}


def present_values(gradebook: Gradebook) -> dict[str, Any]:
    """The gradebook's students, due dates and extensions, by names such as "due/hw1".

    "row/hw1" is the id of the row that holds such a date or extension.
    """
    found: dict[str, Any] = {}
    for row in gradebook.rows("SELECT * FROM student"):
        columns = ("first_name", "last_name", "email", "lms_user_id")
        found[f"student/{row['id']}"] = [row[column] or "" for column in columns]
    rows = gradebook.rows("SELECT id, name, duedate FROM assignment")
    for row in sorted(rows, key=lambda row: row["name"]):  # A class's own copy has the last word.
        found[f"row/{row['name']}"] = row["id"]
        if row["duedate"]:
            found[f"due/{row['name']}"] = time_text(read_time(row["duedate"]))
    for row in gradebook.rows(
        "SELECT s.id, name, student_id, extension FROM submitted_assignment s"
        " JOIN assignment a ON a.id = s.assignment_id WHERE extension IS NOT NULL"
    ):
        name = f"{row['name']}/{row['student_id']}"
        found |= {f"row/{name}": row["id"], f"extension/{name}": span_seconds(row["extension"])}
    return found


def store_copied_values(gradebook: Gradebook, **more: Any) -> None:
    """Note what the gradebook holds now, so that any change to it is known to be a person's."""
    values = present_values(gradebook) | more
    for name in gradebook.load("descent_copied") | values:
        gradebook.put("descent_copied", id=name, value=json.dumps(values.get(name)))


def has_entries(gradebook: Gradebook, copied: dict[str, Any]) -> bool:
    """Whether anything has been entered since the last copy."""
    return any(_changed_values(gradebook, copied)) or any(
        gradebook.rows(f"{query} LIMIT 1") for query in (CHANGED, UNCOPIED)
    )


def take_in_values(
    record: Record, gradebook: Gradebook, copied: dict[str, Any], term: Term
) -> None:
    """Take in the students, due dates and extensions that differ from those `copied`."""
    query = "SELECT id FROM assignment UNION SELECT id FROM submitted_assignment"
    rows = {None, *(row["id"] for row in gradebook.rows(query))}
    for (kind, name), before, value in _changed_values(gradebook, copied):
        if kind == "student":
            _take_in_student(record, name, before or [""] * 4, value)
        elif kind == "row" or (value is None and copied.get(f"row/{name}") not in rows):
            continue  # Its work outlasts its removal from nbgrader, and so must its deadlines.
        elif kind == "due":
            is_migrated = not copied and len(record.attempts)  # It keeps its grades.
            if (due := read_time(value)) and not is_migrated:
                due = to_end_of_day(due, term.zone)
            ends = due, *clock_of(record.course.root, name)  # No exam is cut short.
            due = max(filter(None, ends), default=None)
            record.schedules.put(replace(record.schedule(name), due=due))
        else:
            assignment, _, folder = name.partition("/")
            if student := student_in(record, folder):
                longer = timedelta(seconds=value) if value else None
                record.allowances.put(Allowance(assignment, student.id, NBGRADER, longer=longer))


def take_in_marks(record: Record, gradebook: Gradebook) -> None:
    """Make a mark of each score or comment that is not the one that was copied in."""
    _adopt_rows(record, gradebook)
    more = ", m.manual_comment, k.attempt, k.answer, k.held, k.manual_score AS old_manual_score"
    rows = gradebook.rows(
        f"{GRADES.format(more=more)} JOIN descent_copied_grade k ON k.id = g.id"
        f" LEFT JOIN comment m ON m.id = k.comment_id WHERE g.id IN ({CHANGED})"
    )
    for row in rows:
        if student := student_in(record, row["student"]):
            # A mark is kept even if its work is not in submitted/ at present.
            attempt = record.attempts.get(row["attempt"]) or Attempt(row["assignment"], student.id)
            _take_in_mark(record, attempt, row)
            record.uncopied.put(Uncopied(attempt.assignment, attempt.owner))
        changes = ", ".join(f"{name} = :{name}" for name in ENTERED)
        gradebook.run(f"UPDATE descent_copied_grade SET {changes} WHERE id = :id", row)


def student_in(record: Record, folder: str) -> Student | None:
    """The student whom nbgrader knows by this id, which their folder has or once had."""
    ids = [alias.student for alias in record.aliases.under(("folder", folder))]
    return record.in_folder(folder) or record.students.get(ids[0] if ids else folder)


def was_held(grade: Row, trace: Row) -> bool:
    """Whether a typed score is for another maximum, or version 0.2.0 took it to be, as too high."""
    most = grade["max_score"]
    return trace.get("max_points", most) != most or ("id" in trace and grade["manual_score"] > most)


def _changed_values(
    gradebook: Gradebook, copied: dict[str, Any]
) -> Iterator[tuple[list[str], Any, Any]]:
    present = present_values(gradebook)
    for name in present | copied:
        if "/" in name and present.get(name) != copied.get(name):
            yield name.split("/", 1), copied.get(name), present.get(name)


def _take_in_student(record: Record, folder: str, before: list[str], now: list[str] | None) -> None:
    student = student_in(record, folder)
    if now is None:
        if student and student.folder == folder:
            record.students.put(replace(student, role=LEFT))
        return
    student = student or Student(folder, folder)
    first, last, email, login = now
    if before[:2] != now[:2]:
        name = f"{first} {last}".strip()
        is_new = name and words_of(name) != words_of(student.name)
        student = replace(
            student, name=name if is_new else student.name, first_name=first, last_name=last
        )
    if before[2] != email:
        student = replace(student, email=email)
    # A login for someone whom a download brought says who they are, and makes no class list.
    is_downloaded = any(each.lms for each in record.attempts.under(("owner", student.id)))
    is_listed = student.listed or bool(email or (login and not is_downloaded))
    record.students.put(replace(student, listed=is_listed))
    if login and login != before[3]:
        record.aliases.put(Alias(LOGIN, login, student.id, by=INSTRUCTOR))


def _take_in_mark(record: Record, attempt: Attempt, row: Row) -> None:
    most = row["max_score"]
    question = Question(attempt.assignment, row["notebook"], row["cell"])
    answer, score, extra = row["answer"], row["manual_score"], row["extra_credit"] or 0
    # A mark that is on hold is the one shown, until a person changes the score or presses Resolve.
    if row["held"] is not None and row["needs_manual_grade"] and score == row["old_manual_score"]:
        answer = row["held"]
    mark = record.marks.get((attempt.assignment, attempt.owner, *question[1:], answer))
    marking = was = mark.marking(most) if mark else Marking()
    kept = was.score(rubric_of(record, attempt.assignment).items.get(question, ()), most)
    if score != kept and not (mark and score == row["old_manual_score"]):
        marking = Marking(None, score)
        extra += max((score or 0) - most, 0)
    marking = replace(marking, comment=row["manual_comment"] or "")
    marker = mark.marker if mark and marking == was else ""
    is_resolved = row["held"] is not None and not row["needs_manual_grade"]
    is_aside = row["held"] is not None or (score is None and kept is not None)
    if mark and is_aside and not is_resolved and score == row["old_manual_score"]:
        # A comment settles nothing, and brings back no score that the automatic one has passed.
        if mark.answer != row["answer"]:
            mark = replace(mark, answer=row["answer"], is_unsettled=True)
        record.marks.put(replace(mark, comment=marking.comment, extra_credit=extra))
    elif mark or is_resolved or marking != Marking() or extra:
        give_mark(record, attempt, question, answer, most, marking, marker or FORMGRADER, extra)


def _adopt_rows(record: Record, gradebook: Gradebook) -> None:
    """Find out which answer each grade stands for, where another program wrote it."""
    rows = gradebook.rows(f"{GRADES.format(more='')} WHERE g.id IN ({UNCOPIED})")
    if not rows:
        return
    comments = {
        (row["notebook_id"], row["name"]): row["id"]
        for row in gradebook.rows(
            "SELECT m.id, m.notebook_id, c.name FROM comment m JOIN base_cell c ON c.id = m.cell_id"
        )
    }
    known = gradebook.load("descent_answer") if "descent_answer" in gradebook.tables() else {}

    @cache
    def latest(assignment: str, folder: str, notebook: str) -> tuple[int, dict[str, Row]]:
        student = student_in(record, folder)
        attempts = in_order(record.attempts_at(assignment, student.id)) if student else []
        if not attempts:
            return 0, {}
        if record.note(UPGRADING):  # The last to be collected was in submitted/, whatever its time.
            attempts.sort(key=lambda attempt: attempt.id)
        traces = _in_result(Path(result_path(record, attempts[-1])), notebook)
        copy = record.graded_copy(attempts[-1]) / f"{notebook}.ipynb"
        return attempts[-1].id, traces or _in_graded_copy(copy, record.folder_of(attempts[-1]))

    gradebook.load("descent_copied_grade", where="1 = 0")
    for row in rows:
        attempt, traces = latest(row["assignment"], row["student"], row["notebook"])
        trace = {"answer": UNKNOWN, "answer_cell": row["cell"]} | traces.get(row["cell"], {})
        trace["comment_id"] = comments.get((row["notebook_id"], trace["answer_cell"]))
        trace |= known.get(row["id"], {})
        has_score = row["manual_score"] is not None
        is_held = row["needs_manual_grade"] and (has_score or trace.get("outdated"))
        if is_held or (has_score and was_held(row, trace)):
            trace["answer"] = UNKNOWN
        kept = {name: (row | trace)[name] for name in ("id", "comment_id", "answer", ENTERED[-1])}
        gradebook.put("descent_copied_grade", attempt=attempt, **kept)
    gradebook.flush()


def _in_result(path: Path, name: str) -> dict[str, Row]:
    """Read as JSON, because `Result` leaves out version 1's `stale_comment`."""
    try:
        return {
            exercise["cell"]: {
                "answer_cell": exercise.get("answer_cell"),
                "answer": notebook["answers"].get(exercise.get("answer_cell"), ""),
                "max_points": exercise["max_points"],
                "outdated": exercise.get("stale_comment"),
            }
            for notebook in json.loads(path.read_bytes())["notebooks"]
            for exercise in notebook["exercises"]
            if notebook["name"] == name
        }
    except (OSError, ValueError, LookupError, TypeError):
        return {}


def _in_graded_copy(path: Path, submitted: Path) -> dict[str, Row]:
    """That copy is what formgrader showed, unless the student has written more since.

    A test's answer is the answer cell above it.
    """
    try:
        cells, theirs = (read_cells(p) if p.exists() else [] for p in (path, submitted / path.name))
    except (OSError, Unreadable):
        return {}
    written = {each.source for each in theirs if each.labels.get("solution") or not each.grade_id}
    traces, latest = {}, {}
    for cell in cells or theirs:
        if cell.labels.get("solution"):
            answer = BLANK if cell.is_as_released else answer_digest(cell.source)
            latest = {"answer_cell": cell.grade_id, "answer": answer}
        if cell.grade_id:
            traces[cell.grade_id] = {"answer": TASK} if cell.labels.get("task") else latest
    is_shown = cells and written <= {each.source for each in cells}
    return traces if is_shown else {name: t | {"answer": UNKNOWN} for name, t in traces.items()}
