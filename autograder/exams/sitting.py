"""Setting an exam for a class, and changing who sits it."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import count
from pathlib import Path
from typing import Any

from rapidfuzz.distance import OSA

from autograder.edition import OWN_COPY
from autograder.errors import Refusal
from autograder.exam_folder import exam_folder, exam_names, is_exam
from autograder.exams.clock import Window, class_window, print_times
from autograder.exams.exam import Exam
from autograder.exams.writing import Choice, Progress, create_exam, write_paper
from autograder.intake.identity import PAPER, of_rows
from autograder.intake.people import recognise_people, settle
from autograder.intake.roster import person_called, read_students, short_id
from autograder.intake.seating import as_stored, clear_seats, own_papers, seat, seat_from_folder
from autograder.intake.sheet import Person
from autograder.intake.uploads import HUB
from autograder.listing import shown
from autograder.record.changes import moved_grades
from autograder.record.grades import roll_of
from autograder.record.record import Record
from autograder.record.store import Table
from autograder.rules.facts import SITTING, STAFF, STUDENT, Alias, Schedule, Seat, Student

MOST_STUDENTS = 5000
MINUTES_A_QUESTION = 10
MOST_MINUTES = 14 * 24 * 60


def open_exam(record: Record, name: str) -> Exam:
    """The exam of this name, with everyone on its roster seated."""
    root, name = record.course.root, Path(name).name
    if name not in exam_names(root):
        raise Refusal(
            f"There is no exam {name}; exams/ has {', '.join(exam_names(root)) or 'none'}."
        )
    seat_from_folder(record, name)
    return Exam.load(exam_folder(root, name))


def set_exam(
    record: Record,
    name: str,
    roster: Path | Sequence[str] | None,
    choice: Choice,
    resit_of: str = "",
    progress: Progress = iter,
    start: datetime | None = None,
    minutes: float | None = None,
) -> Exam:
    """Write a paper for each student on a roster. A resit avoids the first exam's families.

    The roster is a file, the names of some of the class, or None for all of it. `start` and
    `minutes` are as for `set_clock`.
    """
    root = record.course.root
    _check_clock(start, minutes)
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]{0,63}", name):
        raise Refusal("An exam's name is up to 64 letters, digits, hyphens and underscores.")
    if name.endswith(OWN_COPY):
        raise Refusal(f"A name that ends in {OWN_COPY} is for an assignment's copy; change it.")
    for taken in [*exam_names(root), *(path.name for path in root.glob("source/*"))]:
        if taken.casefold() == name.casefold():
            more = f"; `descent exam add {taken} STUDENT` adds a latecomer"
            more = more if is_exam(root, taken) else "; choose another name"
            raise Refusal(f"{taken} exists already, and was left as it is{more}.")
    is_remake = bool(choice.secret and record.attempts_at(name))  # The same papers, for that work.
    marks = [mark for mark in record.marks if mark.assignment == name]
    if not is_remake and any(record.attempts_at(name, m.student) for m in marks if not m.is_empty):
        raise Refusal(
            f"submitted/ has marked work for an earlier {name}. Put exams/{name} back, or choose "
            f"another name, or to start again without it, remove each submitted/STUDENT/{name}."
        )
    students = _read(roster) if isinstance(roster, Path) else {}
    known = {} if students else _of_the_class(record, roster)
    if resit_of:
        named = open_exam(record, resit_of).name
        resit_of = record.schedule(named).resit_of or named
        resits = (n for n in exam_names(root) if record.schedule(n).resit_of == resit_of)
        for earlier in (resit_of, *resits):
            choice = choice.like(open_exam(record, earlier))
        if any(schedule.resit_of == name for schedule in record.schedules):
            raise Refusal(f"{name} has had a resit of its own; choose another name.")
        ids = recognise_people(record, of_rows(list(students.values()), listed=False))
        _refuse_newcomers(record, resit_of, dict(zip(students, ids)))
        _refuse_newcomers(record, resit_of, {paper: each.id for paper, each in known.items()})
    stored = {paper: as_stored(person) for paper, person in students.items()}
    stored |= {paper: {"name": each.name, "email": each.email} for paper, each in known.items()}
    with record.writing():  # First, so that no interruption leaves a resit as an exam of its own.
        record.schedules.put(Schedule(name, resit_of=resit_of))
        clear_seats(record, name)
        _move_sittings(record, name, None)
    exam = create_exam(root, exam_folder(root, name), stored, choice, progress)
    with record.writing():
        marking: list[Table[Any]] = [record.marks, record.items, record.rulings]
        for table in () if is_remake else marking:
            for fact in [fact for fact in table if fact.assignment == name]:
                table.remove(fact)
        for paper, each in known.items():
            record.aliases.put(Alias(PAPER, paper, each.id, name))
            record.seats.put(Seat(name, each.id, paper))
        seat(record, name, students)
    return set_clock(record, name, start, minutes) if start else exam


def set_clock(
    record: Record, name: str, start: datetime | None = None, minutes: float | None = None
) -> Exam:
    """Set the class's start, in UTC, or its length. The exam is then due when it ends.

    What is left out stays as it is. The first length is by default ten minutes a question.
    """
    exam = open_exam(record, name)
    old = class_window(record, exam.name)
    start = start or (old.start if old else None)
    _check_clock(start, minutes)
    if start:
        usual = old.length if old else timedelta(minutes=MINUTES_A_QUESTION * len(exam.questions))
        new = Window(start, start + (timedelta(minutes=minutes) if minutes else usual))
        exam.clock = [new.start.isoformat(), new.end.isoformat()]
        with record.writing():
            record.schedules.put(replace(record.schedule(exam.name), due=new.end))
            _move_sittings(record, exam.name, new.length - usual)
            exam.save()
        print_times(record, exam.name)
    return exam


def add_students(
    record: Record, name: str, words: Sequence[str], progress: Progress = iter
) -> tuple[Exam, list[str]]:
    """Write papers for those who have none. Each word is a roster's file, or one student's id."""
    people: list[Person] = []
    for word in words:
        if Path(word).is_file() or word.casefold().endswith((".csv", ".tsv", ".txt", ".xlsx")):
            people += _read(Path(word)).values()
        elif any(map(str.isalnum, word)):
            people.append(_called(record, word.strip()))
        else:
            raise Refusal(f"{word!r} is neither a student's id nor a roster.")
    with record.writing():
        exam, added = open_exam(record, name), {}
        ids = settle(record, of_rows(people, listed=False))
        seated, taken = set(own_papers(record, exam.name)), set(map(str.casefold, exam.students))
        for student, person in zip(ids, people):
            if student not in seated:
                if first := record.schedule(exam.name).resit_of:
                    _refuse_newcomers(record, first, {short_id(person): student})
                papers = (f"{short_id(person)}{f'-{n}' * (n > 1)}" for n in count(1))
                paper = next(paper for paper in papers if paper.casefold() not in taken)
                added[paper], exam.students[paper] = person, as_stored(person)
                seated.add(student)
                taken.add(paper.casefold())
        for paper in progress(list(added)):
            write_paper(exam, paper)
        seat(record, exam.name, added)
        exam.save()
    print_times(record, exam.name)
    return exam, list(added)


def assign_paper(record: Record, name: str, typed: str, paper: str) -> list[str]:
    """Have a student's work graded against another's paper. Returns whose grades moved."""
    exam = open_exam(record, name)
    found = [each for each in record.find(typed) if record.attempts_at(exam.name, each.id)]
    if len(found) != 1:
        raise Refusal(f"There is no submitted/{typed}/{exam.name}.")
    if (student := found[0]).doubt and not record.seats.get((exam.name, student.id)):
        link = f"descent term link {student.folder}"
        raise Refusal(
            f"It is not known who {student.folder} is. Say so with `{link} LOGIN`, or if they are "
            f"no one else, with `{link} {student.folder}`."
        )
    if paper not in exam.students:
        raise Refusal(f"There is no {shown(exam.folder)}/papers/{paper}.")
    with moved_grades(record, [exam.name]) as moved, record.writing():
        record.seats.put(Seat(exam.name, student.id, paper))
        settle(record)
    return moved


def _check_clock(start: datetime | None, minutes: float | None) -> None:
    if minutes is not None and not 0 < minutes <= MOST_MINUTES:
        raise Refusal(f"An exam lasts more than 0 minutes, and at most {MOST_MINUTES:,}.")
    if minutes and not start:
        raise Refusal("An exam with a length needs a start too.")


def _move_sittings(record: Record, name: str, longer: timedelta | None) -> None:
    """Let each other sitting end so much later, or with None, forget them all."""
    for each in record.allowances.under(name):
        if each.by == SITTING and each.until and longer is not None:
            record.allowances.put(replace(each, until=each.until + longer))
        elif each.by == SITTING:
            record.allowances.remove(each)


def _read(roster: Path) -> dict[str, Person]:
    students = read_students(roster)
    if len(students) > MOST_STUDENTS:
        raise Refusal(f"{roster.name} has more than {MOST_STUDENTS:,} students; split the class.")
    return students


def _of_the_class(record: Record, names: Sequence[str] | Path | None) -> dict[str, Student]:
    """The students whom these names stand for, or else all of them, by their folders."""
    chosen = [each for each in roll_of(record) if each.role == STUDENT and not each.doubt]
    if isinstance(names, Sequence):
        if unclear := [typed for typed in names if len(record.find(typed)) != 1]:
            raise Refusal(f"{unclear[0]} is not just one of the class; give their login or folder.")
        chosen = [record.find(typed)[0] for typed in names]
    if not chosen:
        raise Refusal("There are no students to write papers for; give a roster.")
    return {each.folder: each for each in chosen}


def _called(record: Record, typed: str) -> Person:
    """The person whom a word stands for, with their name if the class knows it."""
    found = record.find(typed)
    if found[1:]:
        folders = " or ".join(student.folder for student in found)
        raise Refusal(f"{typed} could be {folders}; give their login or folder.")
    if not found and typed.lower() not in (record.note(STAFF) or ()):
        _refuse_a_slip(record, typed)
    person = person_called(typed)
    return replace(person, name=found[0].name) if found and found[0].name else person


def _refuse_a_slip(record: Record, typed: str) -> None:
    """A mistyped login would become a student, with a 0, and leave the real one with no paper."""
    if any(alias.system == HUB for alias in record.aliases):
        raise Refusal(f"Nobody on the hub is called {typed}; add a newcomer to its roster first.")
    for known in (student.folder for student in record.students):
        is_next_number = re.sub(r"\d", "", known) == re.sub(r"\d", "", typed)
        if OSA.distance(known.casefold(), typed.casefold()) == 1 and not is_next_number:
            raise Refusal(f"Is {typed} a slip for {known}? If not, give a roster that names them.")


def _refuse_newcomers(record: Record, first: str, students: dict[str, str]) -> None:
    """A resit under an id that the first exam does not know would raise no one's score."""
    for paper, student in students.items():
        if not record.seats.get((first, student)):
            raise Refusal(
                f"{paper} is not on the roster of {first}. Name them as that roster does, or "
                f"first run `descent exam add {first} {paper}`."
            )
