"""Students' answers, and which of them are identical."""

import hashlib
import re
from dataclasses import dataclass
from functools import cached_property

from autograder.exam_folder import is_exam
from autograder.marking.handed_in import HandedIn
from autograder.notebooks.cells import is_signature
from autograder.notebooks.digests import cells_of
from autograder.record.grades import marks_of, rubric_of
from autograder.record.record import Record
from autograder.reports.outline import Outlines, Prompt
from autograder.rules.facts import Student
from autograder.rules.grades import AttemptGrade, Grade
from autograder.rules.marks import ExerciseGrade, Mark, Question, grade_exercise
from autograder.rules.results import Elsewhere, ExerciseResult


@dataclass(eq=False)
class Answer:
    """One student's answer to one question."""

    key: Question
    student: Student
    digest: str
    exercise: ExerciseResult
    question: Prompt
    work: HandedIn
    is_earlier: bool
    """Whether it is from an earlier attempt, which may yet count in place of the latest."""
    _graded: tuple[object, ExerciseGrade] | None = None

    @cached_property
    def id(self) -> str:
        """A name for this very answer, which does not give its author away."""
        return short_digest(self.key, self.student.id, self.digest)

    @property
    def graded(self) -> ExerciseGrade:
        """The answer's mark and points, as the record has them now."""
        record, whose = self.work.record, (self.key.assignment, self.student.id)
        facts = record.marks.under(whose), record.items.version, record.rulings.version
        if not self._graded or self._graded[0] != facts:
            work = self.work.attempt, self.work.result, self.exercise
            marks, rubric = marks_of(record, *whose), rubric_of(record, self.key.assignment)
            self._graded = facts, grade_exercise(*work, marks, rubric, not self.is_earlier)
        return self._graded[1]

    @property
    def stored(self) -> Mark | None:
        """The mark that is kept for this very answer, even if it is on hold."""
        assignment, *cell = self.key
        return self.work.record.marks.get((assignment, self.student.id, *cell, self.digest))

    @property
    def marker(self) -> str:
        return mark.marker if (mark := self.graded.mark) else ""

    @property
    def waits(self) -> bool:
        return self.graded.points is None

    @property
    def is_blank(self) -> bool:
        return not (self.exercise.attempted or self.exercise.answer or self.exercise.review)

    @property
    def elsewhere(self) -> list[Elsewhere]:
        """For a blank: the places in the notebook itself where the answer may be."""
        return [e for e in self.exercise.elsewhere if e.file is None and not is_signature(e.text)]

    @cached_property
    def pile(self) -> str:
        """An id that is equal for answers that a marker could not tell apart, and so marks once.

        Two that say "see the picture" are in one pile only if the pictures are the same too.
        """
        exercise, question = self.exercise, self.question
        text = exercise.answer if not question.written else " ".join(exercise.answer.split())
        if exercise.review or (exercise.attempted and not text):
            return self.id
        if not exercise.manual:
            verdict = exercise.points, exercise.message
            return short_digest(self.key, question.text, self.digest, verdict)
        beside = self.work.extras_digest(exercise)
        if question.written:  # It may quote code, in which an indent matters.
            beside += "".join(map(ascii, re.findall(r"\n[ \t]+\S+", exercise.answer)))
        elif text:
            beside += self.digest  # That stands for the code behind it too.
        return short_digest(self.key, text and question.text, text, self.elsewhere, beside)


def answers_in(record: Record, grade: Grade, sources: Outlines) -> list[Answer]:
    """A student's latest answers, and those of an earlier attempt that counts or that may."""
    if not grade.shown:
        return []
    latest = grade.graded[-1]
    wanted = [(each, each.exercises) for each in (latest, grade.shown)]
    unique: dict[str, Answer] = {}
    for graded, exercises in wanted + [(each, each.waiting) for each in grade.undecided]:
        source = sources.of(grade.student.id, _paper_sat(record, graded))
        work = HandedIn(record, graded.attempt, graded.result, source.texts)
        for each in exercises:
            key = Question(graded.attempt.assignment, each.exercise.notebook, each.exercise.cell)
            about = key, grade.student, each.answer, each.exercise, source.question(each.exercise)
            answer = Answer(*about, work, is_earlier=graded is not latest)
            unique.setdefault(answer.id, answer)
    return list(unique.values())


def short_digest(*parts: object) -> str:
    """A digest that starts with a letter, so that no spreadsheet takes it for a number."""
    # Shares that are out with assistants have ids that were made under this name for the question.
    text = ascii(parts).replace("Question(", "QuestionKey(", 1)
    return "x" + hashlib.sha256(text.encode()).hexdigest()[:15]


def _paper_sat(record: Record, graded: AttemptGrade) -> str | None:
    """The exam paper that work in review was sat on, which may be another student's."""
    if not (graded.result.review and is_exam(record.course.root, graded.attempt.assignment)):
        return None
    from autograder.exams.paper import paper_codes_in
    from autograder.exams.sitting import open_exam

    exam, files = open_exam(record, graded.attempt.assignment), record.files_of(graded.attempt)
    codes = {code for path in files.values() for code in paper_codes_in(cells_of(path))}
    return next((paper for paper in exam.students if {exam.paper_code(paper)} == codes), None)
