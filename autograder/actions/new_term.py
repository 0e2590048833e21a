"""Putting a term away in terms/, and starting an empty one."""

import re
import shutil
from contextlib import closing
from datetime import datetime
from pathlib import Path

from traitlets.config import Config

from autograder.classroom import PUTTING_AWAY, open_record
from autograder.course_folder import Course
from autograder.errors import Refusal
from autograder.exam_folder import EXAMS, exam_names
from autograder.files import write_whole
from autograder.grading.lock import sole_grader
from autograder.intake.terms import BEGAN, ENDED, Turn
from autograder.record import record as records
from autograder.record.gradebook import gradebook_file
from autograder.record.policies import PAST_EXAMS
from autograder.term import FILE, editing
from autograder.times import now


def start_new_term(course: Course, name: str) -> Path:
    """Move all that names students to terms/NAME. If it is killed, it can be run again.

    The syllabus, the late policies and the time zone stay.
    """
    root, gradebook = course.root, gradebook_file(course)
    target, partial = root / "terms" / name, root / "terms" / PUTTING_AWAY
    if not re.fullmatch(r"\w[\w .-]{0,99}", name):
        raise Refusal("Name the term with letters, digits, spaces, dots and hyphens: 2026-autumn.")
    if target.exists():
        raise Refusal(f"terms/{name} exists already; choose another name.")
    if not gradebook:
        raise Refusal("The gradebook is on a database server; start the term in a new folder.")
    if not partial.exists():
        with open_record(course) as record, sole_grader(course):
            if not len(record.students):
                raise Refusal("This term has no students yet, so there is nothing to put away.")
            partial.mkdir(parents=True)

    if (root / FILE).exists():
        if not (partial / FILE).exists():
            write_whole(partial / FILE, (root / FILE).read_bytes())
        with editing(root) as document:
            document.pop("extensions", None)
    folders = [course.folder(step) for step in ("submitted", "autograded", "feedback")]
    files = [*gradebook.parent.glob(f"{gradebook.name}*"), *root.glob(f"{records.FILE}*")]
    for path in (*folders, root / "reports", root / EXAMS, *files):
        if path.exists() and not (partial / path.name).exists():
            shutil.move(path, partial / path.name)
    # With the assignments as they were, the folder is a course in which commands still run.
    for path in (course.folder("source"), course.folder("release"), root / "course"):
        if path.is_dir():
            shutil.copytree(path, partial / path.name, dirs_exist_ok=True)
    for path in (
        *root.glob("*.py"),
        *root.glob("nbgrader_config.json"),
        *root.glob("edition.toml"),
    ):
        shutil.copy(path, partial)
    if gradebook != root / "gradebook.db":  # The settings would give both terms one gradebook.
        with open(partial / "nbgrader_config.py", "a", encoding="utf-8") as settings:
            settings.write(f"\nc.CourseDirectory.db_url = {f'sqlite:///{gradebook.name}'!a}\n")
    with closing(records.Record(Course(None, Config(CourseDirectory={"root": partial})))) as old:
        before = Turn(*old.note(BEGAN) or (datetime.min, datetime.min, ()))
        times = [before.put_away, *(a.reported_time for a in old.attempts if a.reported_time)]
        logins = {*before.logins, *(s.folder for s in old.students), *(a.key for a in old.aliases)}
        turn = min(max(times), now()), now(), tuple(sorted(logins))
        exams = {*exam_names(partial), *(old.note(PAST_EXAMS) or ())}
        with old.writing():
            old.notes.put(records.Note(ENDED, turn))
    with closing(records.Record(course)) as fresh, fresh.writing():
        fresh.notes.put(records.Note(BEGAN, turn))
        fresh.notes.put(records.Note(PAST_EXAMS, tuple(sorted(exams))))
    return partial.rename(target)
