"""The week's steps: hand out, collect, grade, report and return."""

import os
import re
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import urlencode

from autograder.actions import pages
from autograder.edition import chapter_of, read_edition
from autograder.errors import Refusal
from autograder.export.exporting import export
from autograder.export.request import Request
from autograder.export.returning import write_feedback
from autograder.hub import week
from autograder.intake import collecting
from autograder.intake.ngshare import NO_HAND_IN
from autograder.intake.uploads import PLAIN
from autograder.listing import Outcome
from autograder.marking.rescoring import follow_rubrics
from autograder.record.grades import class_grades
from autograder.record.record import Record
from autograder.teaching.jobs import Job
from autograder.teaching.view import kept, returns
from autograder.wording import counted

TABLES = (".csv", ".tsv", ".txt", ".xls", ".xlsx", ".ods")


def hand_out(record: Record, job: Job) -> Outcome:
    """Release on the hub, or make a handout with all the assignments that are set so far."""
    name = job["assignment"]
    if week.on_hub(record.course):
        week.release(record.course, name)
        return Outcome([f"Students can now fetch {name}."])
    so_far = [
        chapter_of(each)
        for each in read_edition(record.course.root).assignments
        if each == name or record.attempts_at(each) or kept(record, each, "handout").exists()
    ]
    with TemporaryDirectory() as folder:
        _command(record, job, "handout", f"--assignments={','.join(so_far)}", f"--output={folder}")
        job.download = _keep(next(Path(folder).iterdir()), kept(record, name, "handout"))
    return Outcome([f"Post this in your LMS. It has the lessons, and {', '.join(so_far)}."])


def collect(record: Record, job: Job) -> Outcome:
    """Collect what was dropped, or else what is on the hub, and then grade it."""
    name, owner = job["assignment"], record.students[job["student"]] if job["student"] else None
    gradebook = None if owner else _gradebook_in(job)
    work = [path for path in job.files if path != gradebook]
    own = [p for p in work if owner or (work[1:] and not _is_download(record, name, p))]
    if own:
        loose = own[0].with_name("the dropped files")
        loose.mkdir()
        for path in own:
            shutil.move(path, loose)
        work = [*(path for path in work if path not in own), loose]
    for download in work if job.files else [None]:
        job.tell(collecting.collect(record, name, download, gradebook, bool(job["anyway"]), owner))
    if gradebook and not work:
        noted = collecting.take_in_gradebook(record, name, gradebook, bool(job["anyway"]))
        job.tell(Outcome([f"{gradebook.name} is kept for the grades."], noted))
    if gradebook:
        _keep(gradebook, kept(record, name, "gradebook"))
        shutil.rmtree(kept(record, name, "returned"), ignore_errors=True)
    return grade(record, job) if record.attempts_at(name) else Outcome()


def grade(record: Record, job: Job) -> Outcome:
    return _command(record, job, "grade", *["--force"] * bool(job["force"]), job["assignment"])


def report(record: Record, job: Job) -> Outcome:
    moved = pages.report(record, job["assignment"]).listings
    job.download = record.course.root / "reports" / f"{job['assignment']}.html"
    job.opens = f"report?{urlencode({'name': job['assignment']})}"
    return Outcome(["It is one file, which you can keep or send."], moved)


def give_back(record: Record, job: Job) -> Outcome:
    """Fill in the gradebook and write the feedback. On a hub, the students get theirs at once."""
    name, dropped, gradebook = job["assignment"], None, None
    if not job["plain"]:
        dropped = _gradebook_in(job, only=True)
        gradebook = dropped or next(kept(record, name, "gradebook").glob("*"), None)
    if dropped and not job["anyway"]:
        job.tell(Outcome([], collecting.take_in_gradebook(record, name, dropped)))
    follow_rubrics(record, [name])
    folder = returns(record, class_grades(record, name))
    exported = export(record, [name], _request(job, gradebook, own_columns_only=True))
    job.tell(exported)
    if dropped:
        _keep(dropped, kept(record, name, "gradebook"))
    returned = write_feedback(record, name)
    if week.on_hub(record.course):
        job.tell(Outcome([], {NO_HAND_IN: week.return_feedback(record.course, name)}))
    _keep(exported.path, folder, clearing=folder.parent)
    if returned.archive:
        shutil.copy(returned.archive, folder / f"{name}_feedback.zip")
    return Outcome([f"{counted(returned.written, 'student')} with feedback."], returned.listings)


def export_totals(record: Record, job: Job) -> Outcome:
    gradebook = _gradebook_in(job, only=True)
    exported = export(record, (), _request(job, gradebook, totals=True))
    job.download = exported.path
    return exported


def _request(job: Job, gradebook: Path | None, **options: Any) -> Request:
    column, out_of = (job["column"] or None, job.number("out_of")) if gradebook else (None, None)
    return Request(gradebook, column, out_of, anyway=bool(job["anyway"]), **options)


def _is_download(record: Record, name: str, path: Path) -> bool:
    """Whether a file is a zip from an LMS or of several students, and not one student's work."""
    found = collecting.read_download(record, name, path) if path.suffix.lower() == ".zip" else None
    if not found or found.lms != PLAIN:
        return bool(found)
    return sum(any(f.is_notebook_or_zip for f in each.files) for each in found.uploads) > 1


def _gradebook_in(job: Job, only: bool = False) -> Path | None:
    """The one table among the dropped files. With `only`, nothing else may be among them."""
    tables = [path for path in job.files if only or path.suffix.lower() in TABLES]
    if tables[1:]:
        names = " and ".join(path.name for path in tables)
        raise Refusal(f"Only one of {names} can be the gradebook. Drop just that one.")
    return next(iter(tables), None)


def _keep(path: Path, folder: Path, clearing: Path | None = None) -> Path:
    """Copy a file into a folder, in place of all that was there, or in `clearing`."""
    shutil.rmtree(clearing or folder, ignore_errors=True)
    folder.mkdir(parents=True)
    return Path(shutil.copy2(path, folder))


def _command(record: Record, job: Job, *words: str) -> Outcome:
    """Run `descent` in a process of its own, as all must that forks or runs a notebook."""
    with TemporaryDirectory() as folder:
        progress = Path(folder, "progress")
        process = subprocess.Popen(
            [sys.executable, "-m", "autograder", *words],
            cwd=record.course.root,
            env=os.environ | {"DESCENT_PROGRESS": str(progress), "PYTHONUTF8": "1"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
        )
        while process.returncode is None:
            with suppress(FileNotFoundError, ValueError):
                done, total = map(int, progress.read_text().split())
                job.progress = done, total
            with suppress(subprocess.TimeoutExpired):
                said, complaint = process.communicate(timeout=0.2)
    if process.returncode:
        raise Refusal(complaint.strip()[-3000:] or "It was stopped before it finished. Try again.")
    told = Outcome()
    for first, rest in re.findall(r"(?m)^(?!Next:)(\S.*?)(?: \(\d+\))?\n((?:  .*\n)*)", said):
        if rest:
            told.listings[first] = [line.strip() for line in rest.splitlines()]
        else:
            told.sentences.append(first)
    return told
