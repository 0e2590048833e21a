"""Grading one submission, from its folder in submitted/ to its folder in autograded/."""

import json
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

from nbgrader.utils import rmtree

from autograder.course_folder import Course
from autograder.errors import Refusal
from autograder.files import files_in, too_large
from autograder.grading.assignment import Assignment
from autograder.grading.graded_copy import render
from autograder.grading.results import NeedsReview, NotebookResult, Result
from autograder.grading.review import send_doubts_to_review, settled_answers
from autograder.grading.run import NotebookRun
from autograder.grading.score import score, unscored
from autograder.grading.staleness import content_digest
from autograder.grading.written import refer_written_answers
from autograder.notebooks.align import align
from autograder.notebooks.choose import ChosenFile, choose
from autograder.notebooks.master import Master
from autograder.sandbox.launch import Launcher
from autograder.sandbox.limits import FOLDER_BYTES, FOLDER_FILES, MB
from autograder.sandbox.replies import plain

EXCHANGE_FILES = ("timestamp.txt", "submission_secret.txt")


def grade_submission(
    course: Course, assignment: Assignment, student: str, launcher: Launcher
) -> Result:
    """Write the autograded folder, and return the result, less the digests of the tests."""
    work = assignment.name, student
    # The digests come first, so that a file which changes meanwhile leaves the result stale.
    result = Result(
        *work,
        course.submission_digest(*work),
        tests_digest="",
        notebooks=[],
        content_digest=course.submission_digest(*work, content_digest),
    )
    files: dict[str, Path] = {}
    own: dict[str, Path] = {}
    try:
        files = _files(course, assignment.name, student)
        own = {n: p for n, p in files.items() if n not in assignment.files | assignment.defaults}
        assignment = assignment.for_student(student, own)
        choices = choose(assignment.masters, assignment.recogniser, own)
    except Refusal:
        raise
    except Exception as error:  # Even a fault of ours must not stop the rest of the class.
        cause = str(error) if isinstance(error, NeedsReview) else _fault("the files", error)
        choices = dict.fromkeys(assignment.masters, ChosenFile(review=cause))

    beside = assignment.defaults | files | assignment.files
    beside = {n: p for n, p in beside.items() if not n.endswith(".ipynb")}
    visible = {name: path for name, path in beside.items() if name not in EXCHANGE_FILES}
    graded = {choice.file for choice in choices.values()}
    others = {name: path for name, path in own.items() if name not in {*graded, *EXCHANGE_FILES}}
    previous, copies = course.result(*work), {}
    for master, choice in choices.items():
        # A notebook in a subfolder expects its own files beside it.
        prefix = (choice.file or "").rpartition("/")[0] + "/"
        nearby = {n.removeprefix(prefix): p for n, p in visible.items() if n.startswith(prefix)}
        given = (visible | nearby | assignment.files) if nearby else visible
        folder = partial(scratch_folder, launcher.scratch_root, given)
        run = NotebookRun(launcher, folder, course.limits, assignment.own_modules)
        notebook = _grade_notebook(master, choice, run, others, previous, result.submission_digest)
        notes = [
            *([f"Needs review: {notebook.review}"] if notebook.review else []),
            *notebook.repairs,
        ]
        cells = (choice.notebook or align(master, [])).cells
        copies[f"{master.name}.ipynb"] = render(master, cells, run.outcomes, notes)
        result.notebooks.append(notebook)
    _write(course, course.autograded(assignment.name, student), copies, beside)
    return result


def _files(course: Course, assignment: str, student: str) -> dict[str, Path]:
    folder = course.submitted(assignment, student)
    try:
        files = files_in(folder, course.directory.ignore)
        if too_large(files):
            raise NeedsReview(
                f"The submission has more than {FOLDER_FILES:,} files or {FOLDER_BYTES // MB} MB."
            )
        for path in files.values():
            path.open("rb").close()
    except OSError as error:
        name = plain(Path(error.filename or folder).name)
        raise NeedsReview(f"{name} cannot be read: {error.strerror}.") from None
    course.timestamp(assignment, student)
    return files


def _grade_notebook(
    master: Master,
    choice: ChosenFile,
    run: NotebookRun,
    other_files: dict[str, Path],
    previous: Result | None,
    submission_digest: str,
) -> NotebookResult:
    review, notebook = choice.review, choice.notebook
    if notebook:
        try:
            run(notebook)
            result = score(notebook, run)
            settled = settled_answers(previous, master.name)
            send_doubts_to_review(result, notebook, run, other_files, settled)
        except NeedsReview as cause:
            review = f"{plain(choice.file)} {cause}."
        except (Refusal, OSError):
            raise  # The machine's fault, which must not be stored against a student.
        except Exception as error:
            review = _fault(plain(choice.file), error)
    elif not review:
        missing = f"{master.name}.ipynb was not handed in."
        result = unscored(master, 0.0, missing)
        result.repairs.append(missing)
    if review:
        result = unscored(master, None, f"Needs review: {review}")
        # Any change to the files may be a change to an answer.
        result.review, result.answers = review, dict.fromkeys(result.answers, submission_digest)
        for exercise in result.exercises:
            exercise.review = review
    else:
        refer_written_answers(result, notebook, other_files)
    result.file = choice.file and plain(choice.file)
    result.repairs[:0] = choice.repairs
    return result


def _fault(what: str, error: Exception) -> str:
    return f"The grader failed on {what}, with {plain(repr(error))[:200]}."


@contextmanager
def scratch_folder(root: str | None, files: dict[str, Path]) -> Iterator[Path]:
    """A new folder with copies of these files, which is deleted afterwards."""
    folder = Path(tempfile.mkdtemp(dir=root))
    try:
        _copy(files, folder)
        yield folder
    finally:
        with suppress(RecursionError):  # The sandbox removes what is left when it closes.
            shutil.rmtree(folder, ignore_errors=True)


def _copy(files: dict[str, Path], folder: Path) -> None:
    """Where a file and a folder have the same name, the later in `files` wins."""
    for name, path in reversed(files.items()):
        with suppress(FileExistsError, NotADirectoryError, IsADirectoryError):
            if "/" in name:
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, folder / name)


def _write(course: Course, folder: Path, notebooks: dict[str, Any], files: dict[str, Path]) -> None:
    """Build the folder under another name, so that it never exists half written."""
    new, old = (folder.with_name(f".{folder.name}.{state}") for state in ("new", "old"))
    for leftover in (new, old):
        if leftover.exists():
            rmtree(str(leftover))
    new.mkdir(parents=True)
    for name, notebook in notebooks.items():
        (new / name).write_text(json.dumps(notebook), encoding="ascii")
    _copy(files, new)
    if course.directory.groupshared:
        for path in (new.parent, new, *new.rglob("*")):
            with suppress(PermissionError):
                path.chmod(0o2770 if path.is_dir() else 0o664)
    if replacing := folder.exists():
        os.rename(folder, old)
    os.rename(new, folder)
    if replacing:
        rmtree(str(old))
