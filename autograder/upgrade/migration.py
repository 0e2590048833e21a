"""The migration. It deletes nothing, and takes in only what is new, so it can be run again."""

import json
import sys
from contextlib import closing
from dataclasses import replace
from math import isclose
from typing import Any

from autograder.course_folder import Course
from autograder.exam_folder import exam_names
from autograder.files import write_whole
from autograder.record.from_nbgrader import UPGRADING, present_values, was_held
from autograder.record.gradebook import GRADES, Gradebook, connect, gradebook_file
from autograder.record.record import Claim, Note, Record
from autograder.record.store import transfer
from autograder.record.syncing import SyncedRecord
from autograder.rules.marks import Item, Mark
from autograder.upgrade.corrections import corrected_grades
from autograder.upgrade.old_work import adopt_old_work, settle_old_people
from autograder.wording import printable

OLD_TABLES = [f"descent_{name}" for name in ("answer", "mark", "rubric_item", "marking", "claim")]


def migrate(record: SyncedRecord) -> None:
    """Take in the work and its marks, folder by folder, and only then find out whose they are."""
    with closing(Record(record.course)) as plain, plain.writing():  # It copies nothing yet.
        is_first = not len(plain.students)
        adopt_old_work(plain)
        if is_first:
            _take_in_gradebook(plain)
    with record.writing():
        settle_old_people(record)
    if record.note(UPGRADING):
        _finish(record)


def _take_in_gradebook(record: Record) -> None:
    """Only what the first copy into nbgrader does not take in, as it does the scores in force."""
    _back_up_gradebook(record.course)
    is_ours = False
    if gradebook := connect(record.course):
        with closing(gradebook):
            record.notes.put(Note(UPGRADING, present_values(gradebook)))
            if is_ours := "descent_answer" in gradebook.tables():
                _take_in_marks(record, gradebook)
    absent = {each.assignment for each in record.attempts} - {*record.course.assignments()}
    for name in {*exam_names(record.course.root), *absent}:  # Any of those may be an exam.
        if is_ours and f"due/{name}" in record.note(UPGRADING):
            record.schedules.put(replace(record.schedule(name), late_as_homework=True))
        elif record.attempts.under(name):
            record.schedules.put(replace(record.schedule(name), late_is_free=True))


def _finish(record: Record) -> None:
    """List the grades that differ, and drop the tables of version 0.2.0."""
    if lines := corrected_grades(record):
        path = record.course.root / "reports" / "upgrade.txt"
        title = f"This version's rules correct these grades. The list is kept in {path}."
        text = "\n  ".join(map(printable, [title, *lines]))
        write_whole(path, f"{text}\n".encode())
        print(text, file=sys.stderr)
    if gradebook := connect(record.course):
        with closing(gradebook), gradebook.transaction():
            for name in OLD_TABLES:
                gradebook.run(f"DROP TABLE IF EXISTS {name}")
    with record.writing():
        record.notes.put(Note(UPGRADING, {}))


def _back_up_gradebook(course: Course) -> None:
    """Version 0.2.0 kept a spare copy, from which it restored a gradebook that was lost."""
    if not (file := gradebook_file(course)):
        return
    spare, kept = (file.with_name(f"{file.name}.{end}") for end in ("copy", "before-upgrade"))
    if spare.exists() and not (file.exists() and file.stat().st_size):
        transfer(spare, file)
    if file.exists() and not (kept.exists() and kept.stat().st_size):
        transfer(file, kept)


def _take_in_marks(record: Record, gradebook: Gradebook) -> None:
    """The rubrics, and every mark by the answer that it was given for."""
    tables = gradebook.tables()
    rows = (gradebook.rows(f"SELECT * FROM {t}") if t in tables else [] for t in OLD_TABLES)
    answers, marks, rubric_items, old_markings, claims = rows
    for row in claims:
        record.claims.put(Claim(**row))
    for row in rubric_items:
        source = _from_json(row.pop("in_source"))
        scaled = source.pop("scaled", 1) or 1 if source else 1
        most = row.pop("max_points") / scaled
        unscaled = {"points": row["points"] / scaled, "out_of": most, "scale": most}
        record.items.put(Item(**row | unscaled, in_source=source))
    record.notes.put(Note("last item", max((item.id for item in record.items), default=0)))

    key = ("assignment", "student", "notebook", "cell", "answer")
    markings = {tuple(row[name] for name in key): row for row in old_markings}
    grades = {row["id"]: row for row in gradebook.rows(GRADES.format(more=""))}
    in_force = {(row["id"], row["answer"]): row for row in answers if not row["outdated"]}
    for row in marks:
        if not (grade := grades.get(row["grade_id"])):
            continue
        current, score = in_force.get((grade["id"], row["answer"])), grade["manual_score"]
        if current and (score is None or was_held(grade, current)):
            continue  # It has been cleared or typed over, or is a comment, which nbgrader has too.
        how = markings.get(tuple((grade | row)[name] for name in key), {})
        place = grade["assignment"], grade["notebook"], grade["cell"], grade["student"]
        given = None, row["points"], row["comment"] or "", row["extra_credit"] or 0
        mark = Mark(*place, row["answer"], row["max_points"], *given)
        if None not in (how.get("points"), row["points"]) and isclose(
            how["points"] * row["max_points"], row["points"] * how["max_points"], rel_tol=0.01
        ):
            mark = replace(mark, marker=how["marker"])
            if (items := _from_json(how["given"])) is not None:
                rest = {"adjustment": how["adjustment"], "out_of": how["max_points"]}
                mark = replace(mark, given=tuple(items), **rest)
        record.marks.put(mark)


def _from_json(value: Any) -> Any:
    return json.loads(value) if isinstance(value, str) else value
