"""How assignments add up to a total: categories, weights, drops and resits."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from itertools import combinations

from autograder.rules.facts import LEFT, UNASSIGNED, Student
from autograder.rules.grades import GRADED, MISSING, Grade

UNFINISHED = "unfinished"


@dataclass(frozen=True)
class Category:
    """Assignments that share a part of the total, and a number of drops."""

    name: str
    assignments: Mapping[str, float]
    """Each one's weight, which is above 0."""
    weight: float | None = None
    """The category's. If none has one, the assignments' own weights count across them all."""
    drop_lowest: int = 0


@dataclass(frozen=True)
class Syllabus:
    categories: Sequence[Category]
    never_drop: frozenset[str] = frozenset()
    resits: Mapping[str, str] = field(default_factory=dict)
    """For each second chance, the assignment whose score it may raise."""

    @property
    def weights(self) -> dict[str, float]:
        """Each assignment's weight. A resit has none of its own."""
        return {name: w for each in self.categories for name, w in each.assignments.items()}


@dataclass
class Total:
    """One student's total for the term."""

    student: Student
    so_far: float | None = None
    """The per cent that `shares` add up to."""
    shares: dict[str, float] = field(default_factory=dict)
    """Of full marks, by assignment. Missing work has 0; excused and unfinished work has none."""
    missing: list[str] = field(default_factory=list)
    excused: list[str] = field(default_factory=list)
    dropped_so_far: list[str] = field(default_factory=list)
    obstacles: list[str] = field(default_factory=list)
    """Why there can be no total yet."""

    @property
    def percent(self) -> float | None:
        return None if self.obstacles else self.so_far

    @property
    def dropped(self) -> list[str]:
        return [] if self.obstacles else self.dropped_so_far

    @property
    def label(self) -> str:
        return self.student.label

    @property
    def status(self) -> str:
        if self.percent is None:
            return LEFT if self.student.role == LEFT else UNFINISHED
        return GRADED


def deciding(chances: Mapping[str, Grade]) -> str | None:
    """Of an exam and its resits: the best that was sat, or an unfinished one that may be better."""

    def rank(name: str) -> tuple[float, bool]:
        grade = chances[name]
        is_bounded = grade.score is not None or grade.is_late_in_question
        share = round(grade.so_far / (grade.out_of or 1), 9) if is_bounded else math.inf
        return share, grade.score is not None

    sat = (n for n, g in chances.items() if g.status not in (MISSING, LEFT) and not g.excused)
    return max(sat, key=rank, default=None)


def total(
    student: Student, grades: Mapping[str, Grade], syllabus: Syllabus, now: datetime
) -> Total:
    """A student's total. `grades` is by assignment, and lacks any exam that is not theirs.

    The resit of an exam that was excused counts if that gives the better total so far.
    """
    make_ups = []
    found = Total(student, obstacles=[student.doubt] if student.doubt else [])
    for name in syllabus.weights:
        chances = [name, *(resit for resit, of in syllabus.resits.items() if of == name)]
        theirs = {chance: grades[chance] for chance in chances if chance in grades}
        if not theirs:
            continue
        first, best = next(iter(theirs.values())), deciding(theirs)
        if doubts := [
            f"{n}: {why}" for n, g in theirs.items() for why in excusal_doubts(student.id, g)
        ]:
            found.obstacles.append(doubts[0])
        elif best and theirs[best].score is None:
            found.obstacles.append(f"{best}: {theirs[best].status}")
        elif best:
            found.shares[name] = theirs[best].so_far / theirs[best].out_of
            make_ups += [name] * first.excused
        elif first.excused:
            found.excused.append(name)
        elif student.role == LEFT:
            found.obstacles.append(f"{name}: {LEFT}")
        elif to_come := [n for n, g in theirs.items() if g.deadline.is_open(now) and not g.excused]:
            found.obstacles.append(f"{to_come[0]}: not due yet")
        else:
            found.shares[name] = 0
            found.missing.append(name)
    choices = (out for n in range(len(make_ups) + 1) for out in combinations(make_ups, n))
    ways = [{n: s for n, s in found.shares.items() if n not in out} for out in choices]
    sums = [(*add_up(shares, syllabus), shares) for shares in ways]
    found.so_far, found.dropped_so_far, found.shares = max(sums, key=lambda way: way[0] or 0)
    found.excused += [name for name in make_ups if name not in found.shares]
    return found


def excusal_doubts(student: str, grade: Grade) -> list[str]:
    """A question for each excusal in a column that may not be this assignment's."""
    how = "Say with `descent term excuse`, or `descent term extend ... none`"
    return [
        f'does "{each.column}" excuse it? {how}'
        for each in grade.deadline.allowances
        if each.in_doubt and each.student == student and not grade.excused
        if each.by != UNASSIGNED or grade.status == MISSING
    ]


def add_up(shares: Mapping[str, float], syllabus: Syllabus) -> tuple[float | None, list[str]]:
    """The total as a per cent, and what was dropped. A category with no shares is left out."""
    parts = [(c.weight, [c]) for c in syllabus.categories if c.weight is not None]
    points, whole, dropped = 0.0, 0.0, list[str]()
    for weight, categories in parts or [(1, list(syllabus.categories))]:
        theirs = {n: shares[n] for c in categories for n in c.assignments if n in shares}
        if theirs:
            mean, names = _best_mean(theirs, categories, syllabus)
            points, whole, dropped = points + weight * mean, whole + weight, dropped + names
    return (100 * points / whole if whole else None), sorted(dropped)


def _best_mean(
    shares: Mapping[str, float], categories: Sequence[Category], syllabus: Syllabus
) -> tuple[float, list[str]]:
    """The highest weighted mean that the drops allow, and the drops that give it.

    The lowest share need not be the best to drop. Drop those that pull hardest below the mean, and
    repeat with the new mean until it stops rising. That is Dinkelbach's method, and it is exact.
    """
    weights = syllabus.weights

    def mean_without(dropped: list[str]) -> float:
        kept = [name for name in shares if name not in dropped]
        return sum(weights[n] * shares[n] for n in kept) / sum(weights[n] for n in kept)

    mean = mean_without([])
    while True:
        pull = {name: round(weights[name] * (share - mean), 12) for name, share in shares.items()}
        dropped: list[str] = []
        for category in categories:
            free = [n for n in category.assignments if n in shares and n not in syllabus.never_drop]
            free.sort(key=lambda name: (pull[name], -weights[name], name))
            dropped += [name for name in free[:-1][: category.drop_lowest] if pull[name] <= 0]
        if (better := mean_without(dropped)) <= mean:
            return mean, dropped
        mean = better
