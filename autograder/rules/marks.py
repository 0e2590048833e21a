"""What people give an answer, and the points that follow from it and from the automatic score."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from autograder.rules.facts import Attempt
from autograder.rules.results import ExerciseResult, Result, answer_digest

EVERYONE, AS_HANDED_OUT, AS_CORRECTED = "everyone", "as handed out", "as corrected"
"""Who gets an exercise's points: all, those who passed its old check too, or only the new one."""

ANSWER_CHANGED = "changed since it was marked"


class Question(NamedTuple):
    assignment: str
    notebook: str
    cell: str
    """The `grade_id` of the cell that carries the points."""


@dataclass(frozen=True)
class AboutQuestion:
    """A fact about one graded cell of an assignment."""

    assignment: str
    notebook: str
    cell: str

    @property
    def question(self) -> Question:
        return Question(self.assignment, self.notebook, self.cell)


@dataclass(frozen=True)
class Item(AboutQuestion):
    """One line of a question's rubric. It keeps its id through any change."""

    id: int
    points: float
    out_of: float
    """What the question was worth when the item was given these points."""
    criterion: str
    for_student: str = ""
    position: int = 0
    in_source: dict[str, Any] | None = None
    """Its points and words as source/ last had them, or None if source/ lacks it."""
    left_source: dict[str, Any] | None = None
    """The same, from when it was last seen to have gone from there."""
    scale: float = 0
    """The question's points that the items of source/ are written for."""
    drafts: tuple[list[float], ...] = ()
    """Their points before each edit that is yet to show which scale it is on."""

    @property
    def as_written(self) -> dict[str, Any]:
        """Its points and words before any change on the page, if source/ ever had it."""
        return self.in_source or self.left_source or vars(self)

    def worth(self, max_points: float) -> float:
        return rescaled(self.points, self.out_of, max_points)


@dataclass(frozen=True)
class Ruling(AboutQuestion):
    """The instructor's decision on an exercise, for the whole class."""

    kind: str
    by: str
    passed: tuple[str, ...] = ()
    """OWNER/DIGEST for each answer that had passed by then, since results may be deleted."""

    @property
    def is_gift(self) -> bool:
        """Whether everyone has the points. This outranks a decision on which check counts."""
        return self.kind == EVERYONE


@dataclass(frozen=True)
class Marking:
    """What a marker enters for an answer."""

    given: tuple[int, ...] | None = None
    """The ids of the rubric's items that were given, in order. None if it was not used."""
    adjustment: float | None = None
    """Points on top of the items'. Without the rubric, it is the score."""
    comment: str = ""

    def score(self, items: Sequence[Item], max_points: float) -> float | None:
        """From 0 to `max_points`, or None if no score has been given."""
        if self.given is None and self.adjustment is None:
            return None
        total = self.items_total(items, max_points) + (self.adjustment or 0)
        return min(max(total if self.given is None else round(total, 2), 0), max_points)

    def items_total(self, items: Sequence[Item], max_points: float) -> float:
        if self.given is None:
            return 0
        earned = sum(item.worth(max_points) for item in items if item.id in self.given)
        return earned + max_points * deducts(items)

    def with_score(self, points: float, items: Sequence[Item], max_points: float) -> "Marking":
        """The same items, and whatever adjustment makes this the score."""
        if self.given is None:
            return replace(self, adjustment=points)
        rest = round(points - self.items_total(items, max_points), 2)
        return replace(self, adjustment=rest or None)


@dataclass(frozen=True)
class Mark(AboutQuestion):
    """A marking as it was given. It belongs to the answer, in whichever attempt that is."""

    student: str
    answer: str
    """The answer's digest."""
    out_of: float
    given: tuple[int, ...] | None = None
    adjustment: float | None = None
    comment: str = ""
    extra_credit: float = 0
    marker: str = ""
    attempt: int = 0
    """The attempt that the marker was shown, or 0 if that is not known."""
    newest: int = 0
    """The highest number among the student's attempts at that time."""
    automatic: float | None = None
    """The automatic score that the answer had then, of `out_of`. None if it was not graded."""
    text: str = ""
    """A digest of the answer's own text, without what is behind it."""
    is_unsettled: bool = False
    """Whether it is a copy of another answer's mark, on hold, that bears a comment on this one."""

    def marking(self, max_points: float) -> Marking:
        """The marking, with the same share of a question that is now worth `max_points`."""
        adjustment = self.adjustment
        if adjustment and max_points != self.out_of:
            adjustment = round(rescaled(adjustment, self.out_of, max_points), 2)
        return Marking(self.given, adjustment, self.comment)

    def is_on_text_of(self, exercise: ExerciseResult) -> bool:
        """Whether it was given to an answer that reads as this one does."""
        is_known = bool(self.text) or not (exercise.manual or self.automatic is None)  # Blank code.
        return is_known and self.text == answer_digest(exercise.answer)

    @property
    def is_empty(self) -> bool:
        """An empty mark says only that a person has accepted the automatic score."""
        return self.marking(self.out_of) == Marking() and not self.extra_credit


class ExerciseGrade(NamedTuple):
    """One exercise's final points, which are None while it waits for a person."""

    exercise: ExerciseResult
    answer: str
    points: float | None
    automatic: float | None
    manual: float | None = None
    mark: Mark | None = None
    on_hold: Mark | None = None
    """The mark of an answer that this one has replaced, until a person has looked again."""
    ruling: Ruling | None = None
    """The decision that gave it its automatic score."""

    @property
    def marking(self) -> Marking:
        return self.mark.marking(self.exercise.max_points) if self.mark else Marking()

    @property
    def ceiling(self) -> float:
        """Its points, or while it waits, full marks and the extra credit that it already has."""
        held = self.on_hold if self.on_hold and self.on_hold.is_on_text_of(self.exercise) else None
        extra = max(mark.extra_credit, 0) if (mark := self.mark or held) else 0
        return self.exercise.max_points + extra if self.points is None else self.points

    @property
    def comment(self) -> str:
        return self.mark.comment if self.mark else ""

    @property
    def name(self) -> str:
        """The exercise's name, with why it waits if it has been marked once."""
        return self.exercise.name + f" ({ANSWER_CHANGED})" * bool(self.on_hold)


@dataclass(frozen=True)
class Rubric:
    """How an assignment's answers are marked: each question's items, and any rulings."""

    items: Mapping[Question, Sequence[Item]] = field(default_factory=dict)
    rulings: Mapping[Question, Ruling] = field(default_factory=dict)


def rescaled(points: float, out_of: float, max_points: float) -> float:
    """The same share of another maximum."""
    return points * max_points / out_of if out_of and out_of != max_points else points


def deducts(items: Sequence[Item]) -> bool:
    """Whether a rubric only takes points away, so that an answer starts with them all."""
    return any(i.points < 0 for i in items) and all(i.points <= 0 for i in items)


def ruled_score(
    exercise: ExerciseResult, ruling: Ruling | None, owner: str, answer: str
) -> float | None:
    """The automatic score that a decision on which check counts gives, if it gives one."""
    had_passed = exercise.passed_before or (ruling and f"{owner}/{answer}" in ruling.passed)
    is_short = exercise.points != exercise.max_points
    if ruling and ruling.kind == AS_HANDED_OUT and had_passed and is_short:
        return exercise.max_points
    return exercise.withheld if ruling else None


def grade_exercise(
    attempt: Attempt,
    result: Result,
    exercise: ExerciseResult,
    marks: Sequence[Mark],
    rubric: Rubric,
    is_latest: bool = True,
) -> ExerciseGrade:
    """A person's score for this very answer, or else the automatic one. `marks` are its owner's."""
    question = Question(attempt.assignment, exercise.notebook, exercise.cell)
    answer, most = result.answer_digest(exercise), exercise.max_points
    theirs = [m for m in marks if m.cell == exercise.cell and m.notebook == exercise.notebook]
    mark = next((m for m in theirs if m.answer == answer and not m.is_unsettled), None)
    manual = mark.marking(most).score(rubric.items.get(question, ()), most) if mark else None
    extra = mark.extra_credit if mark else 0

    automatic, ruling = exercise.points, rubric.rulings.get(question)
    if ruling and ruling.is_gift:
        return ExerciseGrade(exercise, answer, most + extra, most, manual, mark, ruling=ruling)
    if (ruled := ruled_score(exercise, ruling, attempt.owner, answer)) is None:
        ruling = None
    else:
        automatic = ruled
    has_nothing = not (exercise.attempted or exercise.elsewhere or exercise.review)
    if exercise.manual and has_nothing and not is_latest:
        automatic = 0

    # A marker who changed the score of one answer would want to see the one that replaced it.
    before = [m for m in theirs if attempt.id == m.attempt or attempt.id > m.newest]
    held = [m for m in before if not (mark or m.is_empty)]
    # And to see it in an earlier attempt, with other code behind it but the same automatic score.
    for m in () if mark or automatic is None else theirs:
        is_as_then = abs(rescaled(m.automatic or 0, m.out_of, most) - (automatic or 0)) < 1e-6
        if is_as_then and m.is_on_text_of(exercise) and not replace(m, comment="").is_empty:
            held.append(m)
    # So would one who gave part marks to code that has since passed, as when its helper is mended.
    # Nor do those part marks lower an attempt that had come already, in which the code passes.
    if mark and manual is not None and mark.attempt:
        was = rescaled(mark.automatic or 0, mark.out_of, most)
        is_known = mark.automatic is not None or mark.attempt != attempt.id
        if is_known and (automatic or 0) > max(manual, was) + 1e-6:
            manual, held = None, [mark] * (mark in before)
    if mark and manual is not None and most and not mark.out_of:
        held = [mark]  # A score out of 0 is no share of the points that the question now has.
    if held:
        on_hold = max(held, key=lambda m: (m.answer == answer, m.newest))
        return ExerciseGrade(exercise, answer, None, automatic, on_hold=on_hold)
    score = automatic if manual is None else manual
    points = None if score is None else score + extra
    return ExerciseGrade(exercise, answer, points, automatic, manual, mark, ruling=ruling)
