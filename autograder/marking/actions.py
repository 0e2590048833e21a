"""What the marking page can ask for. Each action takes the request's JSON and returns the reply."""

import math
import sqlite3
from collections import defaultdict
from contextlib import ExitStack
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from autograder.classroom import open_record
from autograder.errors import Refusal
from autograder.marking.answers import Answer, short_digest
from autograder.marking.desk import Desk, changed_at
from autograder.marking.queues import REVIEW, STUDENT
from autograder.marking.rescoring import edit_rubric, items_of
from autograder.marking.views import ROOM, answer_html, question_html, template, work_html
from autograder.notebooks.rubric import RubricItem
from autograder.record.grades import collected
from autograder.record.results import result_path
from autograder.rendering.render import markers_prose
from autograder.rules.marks import Mark, Marking, deducts

Json = dict[str, Any]

MAX_TEXT = 10_000
"""Characters in a comment or a rubric item."""
MAX_COMMENTS, MAX_ROWS, MAX_STUDENTS = 300, 200, 20
CLAIM_SECONDS = 180
"""A page renews its claim twice a minute, or once if its tab is in the background."""


class OpenDesks:
    """The assignments that a server has in memory, each with the record held open."""

    def __init__(self) -> None:
        self._open: dict[str, tuple[Desk, ExitStack]] = {}

    def carry_out(self, action: str, marker: str, request: Json) -> Any:
        """The reply to one of the methods of `Visit`."""
        try:
            return getattr(Visit(self, marker, request), f"do_{action}")()
        except sqlite3.DatabaseError as error:
            self.close()
            raise OSError(f"The gradebook cannot be used: {error}") from error

    def desk(self, assignment: str, shown: list[str]) -> Desk:
        """An assignment, or else the one that was graded last. It is read again if it changed."""
        if assignment in self._open and self._open[assignment][0].is_current(shown):
            return self._open[assignment][0]
        with ExitStack() as stack:
            record = stack.enter_context(open_record())
            names = collected(record, [assignment] if assignment else None)
            attempts = (attempt for name in names for attempt in record.attempts_at(name))
            name = max(attempts, key=lambda each: changed_at(result_path(record, each))).assignment
            desk = Desk(record, name)
            if name in self._open:
                self._open[name][1].close()
            self._open[name] = desk, stack.pop_all()
        return desk

    def close(self) -> None:
        while self._open:
            self._open.popitem()[1][1].close()


class Visit:
    """One request. It names its tab, its assignment and queue, and the `ids` of what it shows."""

    def __init__(self, desks: OpenDesks, marker: str, request: Json) -> None:
        self.desks, self.marker, self.request = desks, marker, request
        self.tab, self.names = str(request.get("tab")), bool(request.get("names"))
        self.desk = desks.desk(request["assignment"], request["ids"])
        self.record = self.desk.record
        self.shown = [self.desk.answers[id_] for id_ in request["ids"] if id_ in self.desk.answers]
        self.queue = self.desk.queue(request.get("queue") or REVIEW)

    @property
    def answer(self) -> Answer:
        if not self.shown:
            raise Refusal("This answer has been replaced by a newer one.")
        return self.shown[0]

    def do_overview(self) -> Json:
        self._hold(None)
        page = template("overview.html", desk=self.desk)
        names = collected(self.record)
        return {"assignments": names, "assignment": self.desk.assignment, "html": page}

    def do_show(self) -> Json:
        """Go to the `next` unmarked answer, `forward` or `back` by one, or stay `at` this one."""
        move, answer = self.request["move"], next(iter(self.shown), None)
        onwards = self.queue.after(answer)
        if move == "next" or not onwards:
            return self._next(answer)
        if answer not in onwards:
            return self._view(onwards[-1 if move == "back" else 0])
        return self._view({"at": answer, "forward": onwards[0], "back": onwards[-2:][0]}[move])

    def do_save(self) -> Json:
        """Mark answers, unless they, their mark or their rubric are not what the marker saw.

        A `clash` names which, and comes with what is there now. Saving the same again does no
        harm, so a page can retry when it got no reply.
        """
        seen, wanted = _marking(self.request["seen"]), _marking(self.request["wanted"])
        if not self.shown or len(self.shown) < len(self.request["ids"]):
            now = self._view(self.answer) if self.shown else self._next(None)
            return now | {"clash": "answer"}
        with self.record.writing():
            for answer in self.shown:
                is_retry = (answer.graded.marking, answer.marker) == (wanted, self.marker)
                if answer.graded.marking != seen and not is_retry:
                    return self._view(answer) | {"clash": "mark"}
            is_scored = (seen.given, seen.adjustment) != (wanted.given, wanted.adjustment)
            if is_scored and self.request["rubric"] != self._rubric_id(self.answer):
                return self._view(self.answer) | {"clash": "rubric"}
            # Any mark ends the wait of a changed answer, and a comment is not meant to.
            is_held = any(a.graded.on_hold and a.graded.automatic is not None for a in self.shown)
            if is_held and wanted.comment and not (is_scored or self.request.get("accepts")):
                return self._view(self.answer) | {"clash": "automatic"}
            self.desk.give(self.shown, wanted, self.marker)
            # An undo puts back each mark as it was `stored`, so that what waited waits again.
            for answer, was in zip(self.shown, self.request.get("stored", ())):
                if (mark := answer.stored) and was:
                    self.record.marks.put(_restored(mark, was))
                elif mark:
                    self.record.marks.remove(mark)
        return self._progress() | {"mark": self._mark(self.shown)}

    def do_rubric(self) -> Json:
        """Replace the rubric's `items`, unless it is no longer the one that the marker saw."""
        wanted = [(fields.get("id"), _item(fields)) for fields in self.request["items"]]
        answer = self.answer
        with self.record.writing():
            if self.request["rubric"] != self._rubric_id(answer):
                return self._view(answer) | {"clash": "rubric"}
            rescored = edit_rubric(self.record, answer.key, answer.exercise.max_points, wanted)
        return self._view(answer) | {"rescored": rescored}

    def do_stay(self) -> Json:
        """Renew the page's claim, or give it up, and renew the record's spare copy."""
        self._hold(None if self.request.get("leaving") else next(iter(self.shown), None))
        self.record.store.back_up()
        return self._progress()

    def do_search(self) -> Json:
        """A row for each pile that has these words in its answer, comment, marker or authors."""
        groups, words = defaultdict(list), self.request["words"].strip().casefold()
        for answer in self.queue.in_order:
            name, comment = answer.student.label * self.names, answer.graded.comment
            if words in " ".join((_gist(answer), comment, answer.marker, name)).casefold():
                groups[self.queue.group(answer)].append(answer)
        is_mixed = self.queue.kind in (REVIEW, STUDENT)
        rows = [
            {"id": first.id, "text": f"{first.question.heading}: " * is_mixed + _gist(first)[:160]}
            | {"points": first.graded.points, "marker": first.marker, "students": 1 + len(rest)}
            | {"name": first.student.label * self.names}
            for first, *rest in list(groups.values())[:MAX_ROWS]
        ]
        return {"rows": rows, "more": len(groups) - len(rows)}

    def do_students(self) -> Json:
        """The students whose names or ids have these words, each with the id of their queue."""
        words = self.request["words"].casefold().split()
        named = ((q.answers[0].student.label, q.id) for q in self.desk.students.values())
        found = [pair for pair in named if words and all(w in pair[0].casefold() for w in words)]
        return {"students": found[:MAX_STUDENTS]}

    def do_work(self) -> Json:
        return {"html": work_html(self.answer, self.names)}

    def do_file(self) -> Path:
        """One of the files that came with the answer."""
        return list(self.answer.work.files.values())[self.request["number"]]

    def _next(self, after: Answer | None) -> Json:
        """Claim the next answer that waits and that nobody else has."""
        with self.record.writing():
            claimed = self.desk.claimed(other_than=self.tab)
            free = (a for a in self.queue.after(after) if a.waits and a.pile not in claimed)
            self._hold(found := next(free, None))
        if found:
            return self._view(found)
        if self.shown and not self.desk.is_current(()):  # More has come since the class was read.
            return Visit(self.desks, self.marker, self.request | {"ids": []})._next(None)
        holders = {claimed[a.pile] for a in self.queue.waiting if a.pile in claimed}
        return self._progress() | {"heldBy": sorted(holders)}

    def _hold(self, answer: Answer | None) -> str | None:
        """Claim an answer in place of the last one. If someone else has it, return their name."""
        with self.record.writing():
            self.desk.release(self.tab)
            other = self.desk.claimed().get(answer.pile) if answer else None
            if answer and other is None:
                self.desk.claim([answer.pile], self.tab, self.marker, CLAIM_SECONDS)
        return other

    def _progress(self) -> Json:
        counts = {"total": len(self.queue.answers), "waiting": len(self.queue.waiting)}
        queue = {"id": self.queue.id, "title": self.queue.title} | counts
        return {"assignment": self.desk.assignment, "queue": queue}

    def _view(self, answer: Answer) -> Json:
        shown = self.queue.shown_with(answer) if answer in self.queue.answers else [answer]
        held_by = self._hold(answer)
        return self._progress() | {
            "question": question_html(answer.question),
            "answer": answer_html(self.desk, shown, self.names, held_by),
            "mark": self._mark(shown),
        }

    def _mark(self, shown: list[Answer]) -> Json:
        """The mark that these answers share, and the rubric and comments to choose from."""
        key, graded = shown[0].key, shown[0].graded
        items, most = items_of(self.record, key), graded.exercise.max_points
        marks = [mark for each in self.desk.questions[key].answers if (mark := each.graded.mark)]
        return {
            "ids": [answer.id for answer in shown],
            "question": "/".join(key),
            "marking": asdict(graded.marking),
            "stored": [(m := each.stored) and asdict(m) | {"student": ""} for each in shown],
            "marker": shown[0].marker,
            "points": graded.points,
            "automatic": graded.automatic,
            "extraCredit": graded.mark.extra_credit if graded.mark else 0,
            "maximum": most,
            "rubric": self._rubric_id(shown[0]),
            "deducts": deducts(items),
            "items": [
                asdict(item)
                | {"points": item.worth(most), "html": markers_prose(item.criterion)}
                | {"given": sum(item.id in (mark.given or ()) for mark in marks)}
                for item in items
            ],
            "comments": list(dict.fromkeys(m.comment for m in marks if m.comment))[:MAX_COMMENTS],
        }

    def _rubric_id(self, answer: Answer) -> str:
        """An id that changes with anything that a marker sees of an answer's rubric."""
        most, items = float(answer.exercise.max_points), items_of(self.record, answer.key)
        seen = [(i.id, float(i.worth(most)), i.criterion, i.for_student) for i in items]
        return short_digest(answer.key, most, seen)


def _gist(answer: Answer) -> str:
    nothing = "(blank)" if answer.is_blank else "(see the files)"
    return " ".join(answer.exercise.answer[:ROOM].split()) or nothing


def _marking(fields: Json) -> Marking:
    given, adjustment = fields["given"], fields["adjustment"]
    return Marking(
        None if given is None else tuple(sorted(set(map(int, given)))),
        None if adjustment is None else _number(adjustment),
        _text(fields["comment"]),
    )


def _restored(mark: Mark, was: Json) -> Mark:
    names = "out_of", "marker", "attempt", "newest", "automatic", "text", "is_unsettled"
    origin = {name: was[name] for name in names}
    return replace(mark, **origin, **vars(_marking(was)), extra_credit=_number(was["extra_credit"]))


def _item(fields: Json) -> RubricItem:
    texts = _text(fields["criterion"]), _text(fields["for_student"])
    return RubricItem(_number(fields["points"]), *texts)


def _number(value: Any) -> float:
    if not math.isfinite(value):
        raise Refusal("Points must be a number.")
    return float(value)


def _text(value: str) -> str:
    if len(value) > MAX_TEXT:
        raise Refusal(f"That is longer than {MAX_TEXT:,} characters.")
    return value.encode(errors="replace").decode()
