"""Grading the files that one student handed in. It needs no course folder and no nbgrader."""

import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any, Literal, NamedTuple

from autograder.errors import NeedsReview, Refusal
from autograder.files import SECRET, TIMESTAMP, files_in, too_large
from autograder.grading.graded_copy import render
from autograder.grading.review import send_doubts_to_review
from autograder.grading.run import NotebookRun
from autograder.grading.score import score, unscored
from autograder.grading.written import refer_written_answers
from autograder.limits import FOLDER_BYTES, FOLDER_FILES, MB, Limits
from autograder.notebooks.align import align
from autograder.notebooks.assignment import Assignment
from autograder.notebooks.choose import ChosenFile, choose
from autograder.notebooks.master import Master
from autograder.plain_text import plain
from autograder.rules.results import ExerciseResult, NotebookResult, Result
from autograder.sandbox.launch import Launcher


class GradedFiles(NamedTuple):
    """What grading one submission gives."""

    notebooks: list[NotebookResult]
    copies: dict[str, Any]
    """The graded notebooks as JSON, by file name, with their hidden tests."""
    beside: dict[str, Path]
    """The other files that belong in their folder."""


def grade_files(
    assignment: Assignment,
    student: str,
    list_files: Callable[[], dict[str, Path]],
    launcher: Launcher,
    limits: Limits,
    previous: Result | None = None,
    files_digest: str = "",
) -> GradedFiles:
    """`list_files` may raise NeedsReview. `files_digest` stands for answers that cannot be read."""
    files: dict[str, Path] = {}
    try:
        files = list_files()
        own = {n: p for n, p in files.items() if n not in assignment.files | assignment.defaults}
        assignment = assignment.for_student(student, own)
        choices = choose(assignment.masters, assignment.recogniser, own)
    except Refusal:
        raise
    except Exception as error:  # Even a fault of ours must not stop the rest of the class.
        cause = str(error) if isinstance(error, NeedsReview) else _fault("the files", error)
        choices = dict.fromkeys(assignment.masters, ChosenFile(review=cause))

    beside = assignment.defaults | files | assignment.files
    graded = GradedFiles([], {}, {n: p for n, p in beside.items() if not n.endswith(".ipynb")})
    visible = {
        name: path for name, path in graded.beside.items() if name not in (SECRET, TIMESTAMP)
    }
    chosen = {choice.file for choice in choices.values()}
    theirs = {name: path for name, path in files.items() if not assignment.gave(name, path)}
    others = {n: path for n, path in theirs.items() if n not in {*chosen, SECRET, TIMESTAMP}}
    for master, choice in choices.items():
        # A notebook in a subfolder expects its own files beside it.
        prefix = (choice.file or "").rpartition("/")[0] + "/"
        nearby = {n.removeprefix(prefix): p for n, p in visible.items() if n.startswith(prefix)}
        given = (visible | nearby | assignment.files) if nearby else visible
        folder = partial(scratch_folder, launcher.scratch_root, given)
        run = NotebookRun(launcher, folder, limits, assignment.own_modules, assignment.own_checks)
        run.has_secrets = assignment.has_secrets
        run.stray = next(_strays(assignment, given, others), None)
        notebook = _grade_notebook(master, choices, run, others, previous, files_digest)
        notes = [f"Needs review: {notebook.review}"] * bool(notebook.review) + notebook.repairs
        cells = (choice.notebook or align(master, [])).cells
        graded.copies[f"{master.name}.ipynb"] = render(master, cells, run.outcomes, notes)
        graded.notebooks.append(notebook)
    return graded


def _strays(assignment: Assignment, used: dict[str, Path], own: dict[str, Path]) -> Iterator[str]:
    """The student's files that may be an editable one, which the run has unedited."""
    in_place = {used[name] for name in assignment.defaults}
    for editable in (name for name in assignment.defaults if assignment.gave(name, used[name])):
        kind = (Path(editable).suffix or Path(editable).name).casefold()
        for name, path in own.items():
            is_spare = path not in in_place and name not in assignment.files
            if is_spare and kind in name.casefold() and not assignment.gave(editable, path):
                yield name


def reword(final: list[NotebookResult], as_released: Callable[[], list[NotebookResult]]) -> None:
    """Explain failures in the words of a second run, which held nothing hidden to give away."""
    failed = [e for n in final for e in n.exercises if e.attempted and _failure(e)]
    seen = {(e.notebook, e.cell): e for n in (as_released() if failed else ()) for e in n.exercises}
    for exercise in failed:
        twin = seen.get((exercise.notebook, exercise.cell))
        if twin and _failure(twin) == _failure(exercise):
            for words in ("message", "mistake", "mistakes", "advice", "section", "line"):
                setattr(exercise, words, getattr(twin, words))


def _failure(exercise: ExerciseResult) -> Literal["wrong", "in doubt", None]:
    if exercise.manual or exercise.points == exercise.max_points:
        return None
    return "in doubt" if exercise.points is None and exercise.withheld is None else "wrong"


def handed_in(folder: Path, ignore: Iterable[str]) -> dict[str, Path]:
    """A submission's files by name. Raises NeedsReview if they are too many, or unreadable."""
    try:
        files = files_in(folder, ignore)
        if too_large(files):
            raise NeedsReview(
                f"The submission has more than {FOLDER_FILES:,} files or {FOLDER_BYTES // MB} MB."
            )
        for path in files.values():
            path.open("rb").close()
    except OSError as error:
        name = plain(Path(error.filename or folder).name)
        raise NeedsReview(f"{name} cannot be read: {error.strerror}.") from None
    return files


def _grade_notebook(
    master: Master,
    choices: dict[Master, ChosenFile],
    run: NotebookRun,
    other_files: dict[str, Path],
    previous: Result | None,
    submission_digest: str,
) -> NotebookResult:
    choice = choices[master]
    review, notebook = choice.review, choice.notebook
    if notebook:
        try:
            run(notebook)
            result = score(notebook, run)
            send_doubts_to_review(result, notebook, run, other_files, previous)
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
        notebooks = (each.notebook for each in choices.values() if each.notebook)
        refer_written_answers(result, notebook, notebooks, other_files)
    passes = previous.passes(master.name) if previous else {}
    for exercise in (exercise for exercise in result.exercises if not exercise.answer):
        exercise.passed_answer = passes.get(exercise.cell, "")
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
        copy_files(files, folder)
        yield folder
    finally:
        with suppress(RecursionError):  # The sandbox removes what is left when it closes.
            shutil.rmtree(folder, ignore_errors=True)


def copy_files(files: dict[str, Path], folder: Path) -> None:
    """Where a file and a folder have the same name, the later in `files` wins."""
    for name, path in reversed(files.items()):
        with suppress(FileExistsError, NotADirectoryError, IsADirectoryError):
            if "/" in name:
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, folder / name)
