"""The one place where a grade is worked out, from attempts, results, marks and lateness."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

from autograder.dates import written
from autograder.rules.facts import LEFT, MOODLE, NEWER, Attempt, Student
from autograder.rules.lateness import Deadline, LatePolicy, candidates, in_order
from autograder.rules.marks import ExerciseGrade, Mark, Rubric, grade_exercise
from autograder.rules.results import Result
from autograder.wording import figure

GRADED, WAITING, REVIEW = "graded", "waits for a manual grade", "needs review"
UNGRADED, MISSING = "not graded yet", "not handed in"
ROUNDING = 1e-9


@dataclass(frozen=True)
class AttemptGrade:
    """What one attempt would give, if it were the one that counts."""

    attempt: Attempt
    result: Result
    exercises: Sequence[ExerciseGrade]
    seconds_late: float | None
    earned: float
    """Before the penalty, if nothing that waits earns a point."""
    penalty: float
    ceiling: float
    """The score if all that waits earned full marks."""

    @property
    def so_far(self) -> float:
        return self.earned - self.penalty

    @property
    def waiting(self) -> list[ExerciseGrade]:
        return [exercise for exercise in self.exercises if exercise.points is None]


@dataclass(frozen=True)
class Grade:
    """One student's grade on one assignment, or one group's."""

    student: Student
    status: str
    detail: str = ""
    attempts: Sequence[Attempt] = ()
    """All that they handed in, oldest first."""
    graded: Sequence[AttemptGrade] = ()
    """The attempts that may count and have been graded, oldest first."""
    shown: AttemptGrade | None = None
    """The attempt that counts, or while that is not settled, the latest."""
    undecided: Sequence[AttemptGrade] = ()
    """The earlier attempts that must be marked to tell whether they score more."""
    deadline: Deadline = field(default_factory=Deadline)
    policy: LatePolicy = field(default_factory=LatePolicy)
    excused: bool = False
    is_late_in_question: bool = False
    """Whether only the decision on late work waits, so that it can score `so_far` at most."""

    @property
    def score(self) -> float | None:
        """The final score. Unfinished grading has none, so that it cannot pass for a low one."""
        return self.so_far if self.status == GRADED else None

    @property
    def label(self) -> str:
        return self.student.label

    @property
    def members(self) -> Sequence[str]:
        """The ids of the students who take this grade."""
        return next((a.members for a in reversed(self.attempts) if a.members), [self.student.id])

    @property
    def exercises(self) -> Sequence[ExerciseGrade]:
        return self.shown.exercises if self.shown else ()

    @property
    def out_of(self) -> float:
        return sum(each.exercise.max_points for each in self.exercises)

    @property
    def earned(self) -> float:
        return self.shown.earned if self.shown else 0

    @property
    def penalty(self) -> float:
        return self.shown.penalty if self.shown else 0

    @property
    def so_far(self) -> float:
        """The score if nothing that waits earns a point."""
        return self.earned - self.penalty

    @property
    def seconds_late(self) -> float | None:
        """How late the shown attempt was, or None if nothing says when it came."""
        return self.shown.seconds_late if self.shown else None

    @property
    def is_earlier(self) -> bool:
        """Whether the attempt that counts is not the last."""
        return bool(self.shown) and self.shown is not self.graded[-1]

    @property
    def late_note(self) -> str:
        """For the student: which attempt counts, how late it was, and what that cost."""
        if not self.shown:
            return ""
        notes = [self.policy.explain(self.seconds_late, self.deadline.extended)]
        if self.is_earlier:
            came = "came after the deadline and " * bool(self.graded[-1].seconds_late)
            why = f"Your last attempt {came}would not have raised your score"
            notes.insert(0, f"{why}, so this earlier one counts.")
        if self.penalty and self.shown.waiting:
            notes.append("A late penalty will be taken off.")
        elif self.penalty:
            lost, earned = figure(self.penalty), figure(self.earned)
            notes.append(f"The late penalty took {lost} from the {earned} that you earned.")
        if self.is_late_in_question:
            notes.append("Your instructor has yet to decide what lateness costs.")
        if self.undecided:
            notes.append(
                "Your earlier attempt is still to be marked, and will count if it scores more."
            )
        return " ".join(filter(None, notes))


def grade(
    student: Student,
    attempts: Sequence[Attempt],
    results: Mapping[int, Result],
    marks: Sequence[Mark],
    rubric: Rubric,
    deadline: Deadline,
    policy: LatePolicy,
) -> Grade:
    """The best of the attempts that may count, each minus its own penalty.

    `results` has those that are up to date, by the attempt's id.
    """
    listed = in_order(attempts)
    blank = partial(Grade, student, attempts=listed, deadline=deadline, policy=policy)
    rivals = candidates(attempts, deadline.due)
    # Work that is yet to be collected may count, even if the attempt that it replaced cannot.
    faults = (each.fault for each in listed if each in rivals or each.fault == NEWER)
    fault = next(filter(None, faults), "")
    if not rivals:
        return blank(REVIEW, fault) if fault else blank(LEFT if student.role == LEFT else MISSING)
    if rivals[-1].id not in results:
        return blank(UNGRADED, "run `descent grade`")

    def penalty(attempt: Attempt, exercises: Sequence[ExerciseGrade], points: list[float]) -> float:
        scores: dict[str, float] = defaultdict(float)
        for each, earned in zip(exercises, points):
            scores[each.exercise.notebook] += earned
        out_of = sum(each.exercise.max_points for each in exercises)
        late = deadline.seconds_late(attempt) or 0
        return policy.penalty(student.folder, list(scores.values()), out_of, late)

    def grade_attempt(attempt: Attempt) -> AttemptGrade:
        result, is_latest = results[attempt.id], attempt is rivals[-1]
        exercises = [
            grade_exercise(attempt, result, e, marks, rubric, is_latest) for e in result.exercises
        ]
        least = [e.points or 0 for e in exercises]
        most = [e.ceiling for e in exercises]
        lost = penalty(attempt, exercises, least)
        ceiling = sum(most) - (lost if most == least else penalty(attempt, exercises, most))
        late = deadline.seconds_late(attempt)
        return AttemptGrade(attempt, result, exercises, late, sum(least), lost, ceiling)

    graded = [grade_attempt(attempt) for attempt in rivals if attempt.id in results]
    latest = graded[-1]
    finished = [each for each in reversed(graded) if not each.waiting]
    best = max(finished, key=lambda each: round(each.so_far, 6), default=None)
    to_beat = best.so_far + ROUNDING if best else -math.inf

    full = [each.exercise.max_points for each in latest.exercises]
    ungraded = (attempt for attempt in rivals if attempt.id not in results)
    if any(sum(full) - penalty(each, latest.exercises, full) > to_beat for each in ungraded):
        return blank(UNGRADED, "an earlier attempt may count; run `descent grade`")
    found = partial(blank, graded=graded, shown=latest)
    if fault:
        return found(REVIEW, fault)

    def is_sure(each: AttemptGrade) -> bool:
        """Whether, at all the times in doubt, it has one penalty and no worse work replaces it."""
        ours, points = deadline.readings(each.attempt), [e.points or 0 for e in each.exercises]
        as_good = [other.attempt for other in graded if other.earned > each.earned - ROUNDING]
        worse = [r for other in rivals if other not in as_good for r in deadline.readings(other)]
        is_kept = all(a in candidates([a, b], deadline.due) for a in ours for b in worse)
        return is_kept and all(penalty(a, each.exercises, points) == each.penalty for a in ours)

    def is_in_time(attempt: Attempt) -> bool:
        """Whether it cannot be late. Work that came only by hand is the instructor's to accept."""
        late = [deadline.seconds_late(each) for each in deadline.readings(attempt)]
        if None in late:
            return not deadline.due or not any(
                a.time or a.lms_says or a.lms == MOODLE for a in rivals
            )
        return not (
            deadline.is_only_called_late(attempt) or any(map(policy.days, filter(None, late)))
        )

    open_ones = [each for each in graded if each.waiting and each.ceiling > to_beat]
    if best and not open_ones:
        unsure = [attempt for attempt in rivals if attempt.possible_times and not attempt.time]
        as_good = (each for each in finished if each.so_far > to_beat - 2 * ROUNDING)
        if not (sure := [each.attempt for each in as_good if not unsure or is_sure(each)]):
            return found(REVIEW, _when(unsure, listed, deadline))
        if policy.asks and best.so_far and not any(map(is_in_time, sure)):
            detail = _why_late(best.attempt, deadline)
            return found(REVIEW, detail, shown=best, is_late_in_question=True)
        return found(GRADED, shown=best)
    if open_ones[-1] is not latest:
        detail = "an earlier attempt, which may score more"
        if any(e.exercise.review for rival in open_ones for e in rival.waiting):
            detail = "an earlier attempt needs review; mark it, or run `descent term discard`"
        return found(WAITING, detail, undecided=open_ones)
    # The latest attempt is marked first, since its marks may settle the matter.
    if causes := [e.exercise.review for e in latest.waiting if e.exercise.review]:
        return found(REVIEW, " ".join(dict.fromkeys(causes)))
    return found(WAITING, ", ".join(e.name for e in latest.waiting))


def _when(unsure: Sequence[Attempt], listed: Sequence[Attempt], deadline: Deadline) -> str:
    numbers = " and ".join(str(listed.index(attempt) + 1) for attempt in unsure)
    times = {t for attempt in unsure for t in attempt.possible_times if t and t.year > 1970}
    shown = "; ".join(written(time, deadline.zone) for time in sorted(times)) or "no time"
    return (
        f"the score depends on when attempt {numbers} came, which Moodle's worksheets do not show "
        f"(they have {shown}); collect a new zip with its worksheet, or say with "
        "`descent term time --attempt N`"
    )


def _why_late(attempt: Attempt, deadline: Deadline) -> str:
    rate = "or set a rate with `descent term late --category`"
    if attempt.time and deadline.due:
        how = "`descent term extend`, `time` or `discard`"
        return f"a paper that came late would count; settle it with {how}, {rate}"
    first = "collect its worksheet, " * (attempt.lms == MOODLE)
    how = f"{first}give its time with `descent term time`"
    return f"a paper that may be late would count; {how}, {rate}"
