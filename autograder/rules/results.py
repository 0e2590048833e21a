"""What grading finds in one attempt: each exercise's automatic score, and the words for it."""

import hashlib
from dataclasses import dataclass, field
from typing import Any

VERSION = 3

BLANK = ""
"""The digest of an answer that was not attempted."""
TASK = "task"
"""In place of a digest, for a task that stock nbgrader showed and that has no result yet."""


def answer_digest(text: str) -> str:
    """Equal for two answers that differ only in the space around them."""
    return hashlib.sha256(text.strip().encode()).hexdigest()[:16] if text else BLANK


@dataclass(frozen=True)
class Elsewhere:
    """Something else that was handed in, which may be a written answer whose cell is blank."""

    place: str
    """Words that can follow "in": a file's name, or "another cell of the notebook"."""
    file: str | None = None
    """Relative to the submission's folder. None for a cell of the graded notebook."""
    text: str = ""
    """What it says, if it is text."""


@dataclass
class ExerciseResult:
    """One graded cell. All its text is plain, and may quote the student: escape it in a page."""

    name: str
    notebook: str
    cell: str
    """The `grade_id` of the cell that carries the points."""
    max_points: float
    points: float | None = None
    """The automatic score, or None where a person must look."""
    manual: bool = False
    """Whether the exercise is meant to be graded by hand."""
    attempted: bool = True
    message: str = ""
    """Fit to show the student: it gives no hidden test away."""
    mistake: str | None = None
    mistakes: list[str] = field(default_factory=list)
    """Every mistake that the message names. `mistake` is the first to mend."""
    line: str | None = None
    """The learner's line that the message points at."""
    advice: str | None = None
    section: str | None = None
    fingerprint: str | None = None
    """Equal for wrong answers that gave the same outputs. None for right and blank ones."""
    answer_cell: str | None = None
    """The `grade_id` of the answer, under which nbgrader keeps its comment."""
    answer: str = ""
    review: str | None = None
    """Why the grader gave no score to an exercise that it would usually score."""
    elsewhere: list[Elsewhere] = field(default_factory=list)
    """For a blank written answer: where a person should look before giving it 0."""
    right_for: list[str] = field(default_factory=list)
    """In an exam: the students for whose papers this wrong answer is right."""
    passed_before: bool = False
    """Whether this answer, which fails now, passed its check as that was handed out."""
    passed_answer: str = ""
    """While no answer is found, as in a notebook in review: the digest of the last that passed."""
    withheld: float | None = None
    """Its score by today's check, while the instructor is to say which check counts."""

    @property
    def has_passed(self) -> bool:
        """Whether this answer passes its check, or did as that was handed out."""
        is_right = self.max_points > 0 or (self.attempted and not self.fingerprint)
        return self.passed_before or (self.points == self.max_points and is_right)

    def as_row(self, assignment: str) -> dict[str, Any]:
        """What `--json` prints."""
        shown = ("points", "max_points", "mistake", "line", "message")
        names = {"assignment": assignment, "exercise": self.name}
        return names | {key: getattr(self, key) for key in shown}


@dataclass
class NotebookResult:
    """One of the assignment's notebooks."""

    name: str
    file: str | None = None
    """The file that was graded, relative to the submission's folder."""
    review: str | None = None
    """Why some or all of it could not be graded. Each exercise says whether it is among them."""
    repairs: list[str] = field(default_factory=list)
    exercises: list[ExerciseResult] = field(default_factory=list)
    answers: dict[str, str] = field(default_factory=dict)
    """A digest of each answer cell, by `grade_id`, with which a regrade sees what has changed."""
    missing_libraries: list[str] = field(default_factory=list)
    """The libraries that its code tried to import, and the grader does not have."""


@dataclass
class Result:
    """The grading of one attempt. `student` is the name that their folder had then."""

    assignment: str
    student: str
    submission_digest: str
    tests_digest: str
    notebooks: list[NotebookResult]
    version: int = VERSION
    content_digest: str = ""
    """Like `submission_digest`, but blind to what Jupyter changes by opening a notebook."""
    grader_digest: str = ""
    """Of the course's code. After a change the work is graded again, but its score stands."""

    @property
    def review(self) -> str | None:
        """Why a person must look at this submission, or None if it was graded."""
        causes = dict.fromkeys(notebook.review for notebook in self.notebooks if notebook.review)
        return " ".join(causes) or None

    @property
    def repairs(self) -> list[str]:
        """A sentence for each thing that grading put right."""
        return [repair for notebook in self.notebooks for repair in notebook.repairs]

    @property
    def missing_libraries(self) -> list[str]:
        return sorted({name for n in self.notebooks for name in n.missing_libraries})

    @property
    def exercises(self) -> list[ExerciseResult]:
        """Every graded cell, in the assignment's order."""
        return [exercise for notebook in self.notebooks for exercise in notebook.exercises]

    def passes(self, notebook: str) -> dict[str, str]:
        """By cell, a digest of the text of each answer that has passed."""
        found = (e for e in self.exercises if e.notebook == notebook)
        digests = {e.cell: e.passed_answer or answer_digest(e.answer * e.has_passed) for e in found}
        return {cell: digest for cell, digest in digests.items() if digest}

    def answer_digest(self, exercise: ExerciseResult) -> str:
        """The digest under which a mark for this exercise's answer is kept."""
        notebook = next(n for n in self.notebooks if n.name == exercise.notebook)
        return notebook.answers.get(exercise.answer_cell or "", BLANK)
