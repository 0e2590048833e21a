"""Grading each assignment's own solutions, as a student's would be graded."""

import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import utils
from autograder.classroom import open_record
from autograder.course_folder import Course
from autograder.edition import SETTINGS
from autograder.errors import NeedsReview, Refusal
from autograder.files import digest_of, files_in
from autograder.grading.assignment import load_assignments
from autograder.grading.register import require_marked_cells
from autograder.grading.run import NotebookRun
from autograder.grading.score import score
from autograder.notebooks.align import align
from autograder.notebooks.assignment import Assignment
from autograder.notebooks.cells import read_cells
from autograder.notebooks.master import Master, Role
from autograder.releasing.side_files import DECLARE, SideFiles
from autograder.sandbox.launch import Unconfined
from utils.chapters.own_checks import own_folder

PASSED = ".release-tested"
"""For each assignment, a digest of the files and checks with which its solutions last passed."""


def run_solutions(course: Course, sides: dict[str, SideFiles], remember: bool) -> list[str]:
    """Refuse any assignment that loses a point. Returns what else its instructor should know."""
    folders = Path(utils.__file__).parent, own_folder()
    checks = [digest_of(files_in(folder, ["__pycache__"])) for folder in folders]
    digests = {n: f"{checks} {digest_of(course.source_files(n))} {ascii(sides[n])}" for n in sides}
    passed = course.root / PASSED
    changed = [
        n for n in sides if not (passed / n).exists() or (passed / n).read_text() != digests[n]
    ]
    skipped = [name for name in changed if _lacks_torch(course.source(name))]
    notes = [f"The solutions of {name} were not run, since they need PyTorch." for name in skipped]
    assignments = load_assignments(course, [name for name in changed if name not in skipped])
    for assignment in (each for each in assignments if remember and course.students(each.name)):
        with open_record(course) as record:
            require_marked_cells(record, assignment)

    def remarks_on(assignment: Assignment) -> list[str]:
        side = sides[assignment.name]
        return [n for m in assignment.masters for n in _run(course, assignment, m, side)]

    with ThreadPoolExecutor(min(4, os.cpu_count() or 1)) as pool:
        for assignment, remarks in zip(assignments, pool.map(remarks_on, assignments)):
            notes += remarks
            if remember:
                passed.mkdir(exist_ok=True)
                (passed / assignment.name).write_text(digests[assignment.name])
    return notes


def _lacks_torch(folder: Path) -> bool:
    """PyTorch is optional, so its absence must not hold up the other chapters."""
    cells = (cell for path in folder.glob("*.ipynb") for cell in read_cells(path))
    code = "\n".join(cell.source for cell in cells if cell.kind == "code")
    return bool(re.search(r"^\s*(import|from) torch\b", code, re.M)) and not find_spec("torch")


def _run(course: Course, assignment: Assignment, master: Master, side: SideFiles) -> Iterator[str]:
    """A sentence for each cell that raises, and costs no points."""
    source, place = course.source(assignment.name), f"source/{assignment.name}/{master.name}.ipynb"

    def refusal(fault: str) -> Refusal:
        hint = "".join(f" ({n} was left out: {DECLARE}.)" for n in side.left_out[:1])
        if "ModuleNotFoundError" in fault:
            hint = f" Add the library to `libraries` in {SETTINGS}, and run `make install`."
        return Refusal(f"Nothing was released, because in {place} {fault}{hint}")

    cells = read_cells(source / f"{master.name}.ipynb")
    notebook = align(master, [cell for cell in cells if cell.labels.get("solution")])
    folder = partial(_copy_of, source, side)
    run = NotebookRun(Unconfined(), folder, course.limits, assignment.own_modules)
    try:
        run(notebook)
        result = score(notebook, run)
    except NeedsReview as cause:
        raise refusal(f"the solved notebook {cause}.") from None
    for exercise in result.exercises:
        if not exercise.manual and exercise.points != exercise.max_points:
            verdict = " ".join(exercise.message.split())
            raise refusal(f"the solution of `{exercise.name}` does not pass: {verdict}")
    for number, item in enumerate(notebook.cells, 1):
        error = run.outcomes[item].error if item in run.outcomes else None
        if not (error and item.slot) or (item.slot.role is Role.ANSWER and not item.cell):
            continue  # An answer with no solution is only a stub.
        grade_id = item.slot.released.grade_id
        fault = f"cell {f'`{grade_id}`' if grade_id else number} {' '.join(str(error).split())}."
        if error.name == "FileNotFoundError":
            raise refusal(fault)
        if "raises-exception" not in item.slot.json["metadata"].get("tags", ()):
            yield f"In {place}, {fault}"


@contextmanager
def _copy_of(folder: Path, side: SideFiles) -> Iterator[Path]:
    """The files that students and tests have. What a solution writes must not become one."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        copy = Path(shutil.copytree(folder, scratch, dirs_exist_ok=True))
        for name in side.left_out:
            (copy / name).unlink()
        for name in side.in_answers:
            os.utime(copy / name, (0, 0))
        yield copy
        for name in side.in_answers:
            if (copy / name).exists() and (copy / name).stat().st_mtime:
                raise Refusal(
                    f"A solution writes source/{folder.name}/{name}: delete it, or {DECLARE}."
                )
