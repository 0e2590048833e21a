"""One assignment's answers, held in memory, handed to markers and given their marks."""

import os
import time
from collections.abc import Collection, Iterable
from dataclasses import replace
from pathlib import Path

from autograder.errors import Refusal
from autograder.marking.answers import Answer, answers_in
from autograder.marking.queues import AUTOMATIC, REVIEW, STUDENT, WRITTEN, Queue
from autograder.marking.rescoring import items_of, take_up_rubrics
from autograder.record.by_hand import take_in_folders
from autograder.record.grades import Grader, give_mark, owners_of
from autograder.record.record import Claim
from autograder.record.results import result_path
from autograder.record.syncing import SyncedRecord
from autograder.reports.outline import Outlines
from autograder.rules.grades import UNGRADED
from autograder.rules.marks import ExerciseGrade, Marking, Question


class Desk:
    """All that has been graded of one assignment. Only the thread that made it may use it."""

    def __init__(self, record: SyncedRecord, assignment: str) -> None:
        self.record, self.assignment = record, assignment
        self._files = self._file_stamps()
        take_up_rubrics(record, assignment)
        self.sources = Outlines(record, assignment, with_solutions=True)
        self._work = {owner: self._work_of(owner) for owner in owners_of(record, assignment)}
        grades = list(map(Grader(record, assignment).grade, self._work))
        self.ungraded = sum(grade.status == UNGRADED for grade in grades)
        self.answers = {a.id: a for g in grades for a in answers_in(record, g, self.sources)}
        self.questions: dict[Question, Queue] = {}
        self.students: dict[str, Queue] = {}
        self.review = Queue(REVIEW, "Needs review", REVIEW, [])
        for answer in self.answers.values():
            key, kind = answer.key, WRITTEN if answer.exercise.manual else AUTOMATIC
            question = Queue(f"{key.notebook}/{key.cell}", answer.question.heading, kind, [])
            self.questions.setdefault(key, question).answers.append(answer)
            theirs = Queue(answer.id, "One student's work", STUDENT, [])
            self.students.setdefault(answer.student.id, theirs).answers.append(answer)
            if answer.exercise.review or (kind == AUTOMATIC and answer.waits):
                self.review.answers.append(answer)

    def queue(self, name: str) -> Queue:
        """The queue `review`, NOTEBOOK/CELL, or one student's, by /ID or by any answer's id."""
        if answer := self.answers.get(name):
            return self.students[answer.student.id]
        named = {queue.id: queue for queue in (self.review, *self.questions.values())}
        shared = self.record.attempts.under(("student", name[1:]))
        for owner in (*(a.owner for a in shared if a.assignment == self.assignment), name[1:]):
            if owner in self.students:  # Their own work, or else their group's.
                named[name] = self.students[owner]
        if name not in named:
            raise Refusal(f"{self.assignment} has no such answers. Run `descent grade`.")
        return named[name]

    def is_current(self, shown: Collection[str]) -> bool:
        """Take in the latest marks, and say whether nothing else has changed since it was read.

        With the ids of the answers that are shown, only their authors' work is looked at, which
        keeps a step quick.
        """
        if self._files != self._file_stamps():
            return False
        self.record.sync()
        if authors := {self.answers[id_].student.id for id_ in shown if id_ in self.answers}:
            return all(self._work[author] == self._work_of(author) for author in authors)
        take_in_folders(self.record)
        owners = owners_of(self.record, self.assignment)
        if self._work != {owner: self._work_of(owner) for owner in owners}:
            return False
        # A mark on someone's last attempt may have made an earlier one worth marking.
        grader = Grader(self.record, self.assignment)
        grades = (grader.grade(owner) for owner in owners if self._work[owner][1:])
        found = (answer for g in grades for answer in answers_in(self.record, g, self.sources))
        return all(answer.id in self.answers for answer in found)

    def give(self, answers: list[Answer], marking: Marking, marker: str) -> None:
        """Mark answers to one question. The caller has looked at their marks, in one `writing`."""
        key, most = answers[0].key, answers[0].exercise.max_points
        if not {item.id for item in items_of(self.record, key)} >= set(marking.given or ()):
            raise Refusal("One of these items is no longer in the rubric.")
        if marking.given is None and not 0 <= (marking.adjustment or 0) <= most:
            raise Refusal(f"A score for {key.cell} is from 0 to {most:g}.")
        for each in answers:
            held = each.graded.on_hold
            mark = None if each.stored and each.stored.is_unsettled else each.stored
            same = mark or (held if held and held.is_on_text_of(each.exercise) else None)
            extra = same.extra_credit if same else 0
            if mark and _is_comment_on_a_pass(each.graded, marking):
                self.record.marks.put(replace(mark, comment=marking.comment))
                continue
            typed = each.stored.comment if each.stored and not mark else ""  # While it was held.
            attempt, own = each.work.attempt, replace(marking, comment=marking.comment or typed)
            give_mark(self.record, attempt, each.key, each.digest, most, own, marker, extra)

    def claimed(self, other_than: str = "") -> dict[str, str]:
        """The marker of each pile that is held. Claims are in the record, for every server."""
        live = (c for c in self.record.claims if c.until > time.time() and c.holder != other_than)
        return {each.pile: each.marker for each in live}

    def claim(self, piles: Iterable[str], holder: str, marker: str, seconds: float) -> None:
        """Take piles that nobody holds. The caller has looked, in the same `writing`."""
        until = time.time() + seconds
        for pile in piles:
            self.record.claims.put(Claim(self.assignment, pile, holder, marker, until))

    def release(self, holder: str, piles: Collection[str] | None = None) -> None:
        """Give up these piles, or all, and clear away the claims that have lapsed."""
        for each in self.record.claims:
            is_given_up = each.holder == holder and (piles is None or each.pile in piles)
            if is_given_up or each.until <= time.time():
                self.record.claims.remove(each)

    def _file_stamps(self) -> object:
        """These change when the source is edited, or a new term replaces the record."""
        path, source = self.record.store.path, self.record.course.source(self.assignment)
        return path.exists() and path.stat().st_ino, sorted(map(changed_at, source.glob("*.ipynb")))

    def _work_of(self, owner: str) -> list[object]:
        """This changes when a student hands more in, or is graded again."""
        attempts = self.record.attempts_at(self.assignment, owner)
        return [(each, changed_at(result_path(self.record, each))) for each in attempts]


def changed_at(path: Path | str) -> int:
    """When a file last changed, in nanoseconds, or 0 if there is none."""
    try:
        return os.stat(path).st_mtime_ns
    except FileNotFoundError:
        return 0


def _is_comment_on_a_pass(graded: ExerciseGrade, marking: Marking) -> bool:
    """Whether only the comment changes, on part marks that the automatic score has passed."""
    was = graded.marking
    is_aside = graded.manual is None and was != Marking(comment=was.comment)
    return is_aside and marking != was and replace(marking, comment=was.comment) == was
