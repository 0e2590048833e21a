"""What `descent grade` says when it has finished."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from autograder.course_folder import Course
from autograder.gradebook.marks import Place, read_marks
from autograder.gradebook.record import Graded, ScoreChange
from autograder.gradebook.tables import GRADES, grade_rows
from autograder.sandbox.replies import plain

REVIEW, WAITING = "needs review", "waiting for a manual grade"
COLUMNS = ("graded", "unchanged", "repaired", REVIEW, WAITING)
LISTED_REPAIRS = 20

Lines = dict[tuple[str, str], str]
"""Some words about each of some submissions, by assignment and student."""


class Summary:
    """Counts submissions, and keeps a line for each one that a person should know about."""

    def __init__(self) -> None:
        self._counts: dict[str, Counter[str]] = defaultdict(Counter)
        self._seen: set[tuple[str, str]] = set()
        self._reviews: dict[tuple[str, str], dict[tuple[str, str], str]] = {}
        self._repairs: Lines = {}
        self._blank: Lines = {}
        self._changes: Lines = {}
        self._libraries: dict[str, set[str]] = defaultdict(set)
        self._notes: set[tuple[str, int, str]] = set()
        self._lost = 0

    def add(self, graded: Graded) -> None:
        """Count one submission."""
        result = graded.result
        counts, key = self._counts[result.assignment], (result.assignment, result.student)
        self._seen.add(key)
        self._lost += graded.was_lost
        if result.review:
            causes = {(e.notebook, e.cell): e.review for e in result.exercises if e.review}
            self._reviews[key] = causes
        else:
            counts["graded" if graded.is_new else "unchanged"] += 1
            counts["repaired"] += bool(result.repairs)
            if graded.is_new and not any(e.attempted or e.points for e in result.exercises):
                self._blank[key] = ", ".join(n.file for n in result.notebooks if n.file)
        if result.repairs and graded.is_new:
            self._repairs[key] = " ".join(result.repairs)
        if graded.changes:
            self._changes[key] = _in_words(graded.changes)
        for library in result.missing_libraries:
            self._libraries[library].add(result.student)

    def add_notes(self, assignment: str, sentences: list[str]) -> None:
        """Several workers may say the same, in any order."""
        self._notes |= {(assignment, *numbered) for numbered in enumerate(sentences)}

    def show(self, course: Course, console: Console) -> None:
        """What needs a person comes last, where it stays on the screen."""
        reviews, on_hold = self._count_waiting(course)
        _list(console, "Repaired", self._repairs, LISTED_REPAIRS)
        _list(console, "Scores that changed", self._changes)
        _list(console, "No answer found; perhaps the wrong copy", self._blank)
        _list(console, "Marks that wait for another look", on_hold)
        _list(console, "Needs review", reviews)
        if self._libraries:
            console.print("Libraries that the class used and the grader lacks:", style="bold")
            for name, users in sorted(self._libraries.items(), key=lambda p: (-len(p[1]), p[0])):
                console.print(f"  {name}: {len(users)} student{'s' * (len(users) > 1)}")
            console.print("Install those that you know and trust, and grade again.\n")
        for assignment, _, sentence in sorted(self._notes):
            console.print(f"{assignment}: {sentence}")
        if self._lost:
            console.print(
                f"The gradebook had lost {self._lost} of the graded submissions. Their automatic "
                "scores are back, but any marks and comments by hand are gone.",
                style="bold red",
            )
        for name, counts in sorted(self._counts.items()):
            parts = [f"{counts[c]} {c}" for c in COLUMNS if counts[c] or c != "unchanged"]
            console.print(f"{name}: {', '.join(parts)}.", style="bold")
        if any(counts[REVIEW] or counts[WAITING] for counts in self._counts.values()):
            console.print("Next: `descent mark`, then `descent feedback`.")

    def _count_waiting(self, course: Course) -> tuple[Lines, Lines]:
        """Returns the causes for review that no person has settled, and the marks on hold."""
        with course.gradebook() as gradebook:
            rows = grade_rows(gradebook.db, GRADES.c.needs_manual_grade)
        waiting = defaultdict(list)
        for row in rows:
            waiting[row.assignment, row.student].append(row)
        reviews, on_hold = {}, {}
        for key in self._seen:
            causes, cells = self._reviews.get(key, {}), waiting[key]
            open_cells = {(row.notebook, row.cell) for row in cells}
            if unsettled := [cause for cell, cause in causes.items() if cell in open_cells]:
                reviews[key] = " ".join(dict.fromkeys(unsettled))
            if held := sorted(f"{row.cell} ({row.outdated})" for row in cells if row.outdated):
                on_hold[key] = ", ".join(held)
            self._counts[key[0]][REVIEW if unsettled else WAITING] += bool(cells)
            self._counts[key[0]]["unchanged"] += bool(causes and not unsettled)
        return reviews, on_hold


def _in_words(changes: list[ScoreChange]) -> str:
    """Such as "-2 (batch_sizes 2 to 0)"."""

    def points(value: float | None) -> str:
        return "no score" if value is None else f"{value:g}"

    total = sum((change.after or 0) - (change.before or 0) for change in changes)
    parts = (f"{c.exercise} {points(c.before)} to {points(c.after)}" for c in changes)
    return f"{total:+g} ({', '.join(parts)})"


@contextmanager
def progress_bar(total: int) -> Iterator[Callable[[], None]]:
    """Gives the function that moves it on. It has no thread, because the workers are forked."""
    console = Console(stderr=True)
    with Progress(
        *Progress.get_default_columns(),
        MofNCompleteColumn(),
        console=console,
        auto_refresh=False,
        transient=True,
        redirect_stdout=False,
        redirect_stderr=False,
        disable=not console.is_terminal,
    ) as progress:
        task = progress.add_task("Grading", total=total)
        yield partial(progress.update, task, advance=1, refresh=True)


def json_rows(course: Course, work: list[tuple[str, str]]) -> Iterator[dict[str, Any]]:
    """An object for each exercise, with any manual score in place of the automatic one."""
    with course.gradebook() as gradebook:
        marks = {name: read_marks(gradebook, name) for name in {name for name, _ in work}}
    for assignment, student in work:
        result = course.result(assignment, student)
        for exercise in result.exercises if result else ():
            row = {"student": student} | exercise.as_row(assignment)
            mark = marks[assignment][Place(student, exercise.notebook, exercise.cell)]
            if mark.outdated:
                row["points"] = None
                row["message"] += f"\nIt is {mark.outdated}."
            elif mark.manual is not None:
                row["points"] = mark.manual
            yield row


def _list(console: Console, heading: str, lines: Lines, limit: int | None = None) -> None:
    if lines:
        console.print(f"{heading}:", style="bold")
        for (assignment, student), text in sorted(lines.items())[:limit]:
            console.print(f"  {plain(student)}, {assignment}: {text}")
        if limit and len(lines) > limit:
            console.print(f"  and {len(lines) - limit} more, which `descent report` lists.")
        console.print()
