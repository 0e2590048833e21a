"""Exporting to an LMS's own gradebook file: which column and which row takes each grade."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from autograder.edition import chapter_of
from autograder.errors import Refusal
from autograder.export.filling import ColumnFiller
from autograder.export.overwriting import Cell, Cells, has_grade, replace_export
from autograder.export.request import Request
from autograder.export.summaries import about, exceptions, totals_of
from autograder.intake.class_list import Rows, is_worksheet_for, taking_in
from autograder.intake.columns import (
    NoColumn,
    column_called,
    columns_for,
    columns_of,
    note_column,
)
from autograder.intake.excusals import are_apart, choose_column, columns_to_read
from autograder.intake.identity import ROW_SYSTEMS
from autograder.intake.people import is_linked
from autograder.intake.sheet import Column, Person, Sheet, find_sheet, read_sheet
from autograder.intake.uploads import BRIGHTSPACE, MOODLE
from autograder.listing import Outcome
from autograder.record.grades import ClassGrades, class_grades, collected, term_totals, with_resits
from autograder.record.record import Record
from autograder.rules.facts import LEFT, Student
from autograder.rules.names import words_of
from autograder.rules.syllabus import deciding
from autograder.table import number

UNPLACED, CHECK = "Handed in, but not found in the file", "Check before you upload"
WOULD_LOWER = "would lower their total, so the excusal stands."
SAY_WHO = "Say with `descent term link FOLDER LOGIN`, or if not, give the folder twice."
UPLOAD_FIRST = (
    "Upload this before the feedback files. If Moodle has those already, it skips their rows "
    'unless you tick "Allow updating records that have been modified more recently".'
)


class GradebookExport:
    """A gradebook file on its way to being filled in and written."""

    def __init__(self, record: Record, file: Path, request: Request) -> None:
        self._record, self._request, self._sheet = record, request, read_sheet(file)
        self._named = column_called(self._sheet, request.column) if request.column else None
        self._told, self._filled = Outcome(), set[Column]()
        self._now: Cells = {}

    def fill(self, asked: Sequence[str], needs_all: bool) -> None:
        """Fill each assignment's column. Unless `needs_all`, pass over one that has no place."""
        record, sheet, anyway = self._record, self._sheet, self._request.anyway
        assignments, firsts = self._place_resits(asked)
        passed_over: dict[str, Refusal] = {}

        def pass_over(assignment: str, why: Refusal) -> None:
            columns.pop(assignment, None)
            passed_over[assignment] = why
            if needs_all or len(passed_over) == len(assignments):
                raise next(iter(passed_over.values()))

        named = dict.fromkeys(assignments, self._named) if self._named else {}
        columns = named or columns_for(record, sheet, assignments)
        for name in assignments:
            if not ((anyway and needs_all) or is_worksheet_for(record, sheet, name)):
                pass_over(name, _no_one(record, sheet, name))
            elif name not in columns:
                pass_over(name, NoColumn(f"Say which column takes {name} with --column", sheet))
        if len(set(columns.values())) < len(columns):
            raise Refusal(f"{' and '.join(columns)} would share a column; name the one to export.")
        own = {name: column for name, column in columns.items() if name not in firsts}
        read, out_of = columns_to_read(record, sheet, own, own), self._request.out_of
        fillers = {name: ColumnFiller(sheet, column, out_of) for name, column in columns.items()}
        with taking_in(record, sheet, read, anyway) as (rows, told):
            in_file = dict(rows).keys()
            for name in list(columns):
                if all(in_file.isdisjoint([a.owner, *a.members]) for a in record.attempts_at(name)):
                    pass_over(name, _no_one(record, sheet, name))
                elif name in own and sheet.lms != MOODLE:
                    for resit in (n for n in asked if self._named and n not in assignments):
                        note_column(record, sheet, resit, own[name])
                    choose_column(record, sheet, name, own[name], rows)
        for name, column in columns.items():
            tries = self._sharing(name, column)
            sitters = [row for row in rows if name not in firsts or record.paper_of(name, row[0])]
            self._fill_column(fillers[name], sitters, name, self._grades(tries))
            passed_over = {each: why for each, why in passed_over.items() if each not in tries}
        self._told.listings |= told | {"Not exported": list(map(str, passed_over.values()))}
        self._told.sentences += [UPLOAD_FIRST] * (sheet.lms == MOODLE)

    def fill_totals(self, assignments: Sequence[str]) -> None:
        """Fill one column with each student's total."""
        record, sheet = self._record, self._sheet
        if not self._named and sheet.lms != MOODLE:
            raise NoColumn("Say which column takes the totals with --column", sheet)
        filler = ColumnFiller(sheet, self._named or sheet.columns[0], self._request.out_of)
        self._filled.add(filler.column)
        own = {} if sheet.lms == MOODLE else columns_to_read(record, sheet, assignments)
        with taking_in(record, sheet, own, self._request.anyway) as (rows, told):
            in_file = dict(rows).keys()
        _, totals, listings = totals_of(record, self._grades(assignments))
        by_student = {total.student.id: total for total in totals}
        absent = (t.student for t in totals if _is_in_no_file(record, sheet, t.student))
        strays = [each for each in absent if _work_of(record, each)]
        for total, person in ((by_student[s], row) for s, row in rows if s in by_student):
            percent, twins = total.percent, (s for s in strays if _may_be(record, s, total.student))
            if percent is not None and (twin := next(twins, None)):
                filler.notes.append(f"{total.label} has no total: are they {twin.label}? {SAY_WHO}")
                percent = None
            filler.put(person, total.label, percent, 100)
            self._now[_cell(filler.column, person)] = percent is not None
        unplaced = [_why_no_row(t.student) for t in totals if t.student.id not in in_file]
        listings = {UNPLACED: unplaced, CHECK: filler.notes} | told | listings
        self._told = Outcome([filler.summary("Totals")], listings)

    def write(self, path: Path) -> Outcome:
        """Write the filled file, and say what is in it."""
        sheet, before = self._sheet, None
        with suppress(Refusal):
            before = find_sheet(path)
        others = {*sheet.columns} - self._filled if self._request.own_columns_only else set()
        data = sheet.table.to_bytes(without={column.index for column in others})
        now = self._now | dict.fromkeys(_numbers_in(sheet), True)
        had = _numbers_in(before) if before else set()
        self._told.sentences.append(replace_export(path, data, had, now))
        return self._told

    def _place_resits(self, assignments: Sequence[str]) -> tuple[list[str], dict[str, str]]:
        """The assignments, with the first exam in place of a resit with no column of its own.

        Then each resit that is sent to a column that could be either's, with its first exam.
        """
        record, names, unsure = self._record, list(assignments), {}
        for place, name in enumerate(assignments if self._sheet.lms != MOODLE else ()):
            if (first := record.schedule(name).resit_of) and record.attempts_at(first):
                own, exams = (columns_of(record, self._sheet, each) for each in (name, first))
                wanted = [self._named] if self._named else own
                apart = (are_apart(self._sheet, new, old) for new in wanted for old in exams)
                is_exams = {*wanted} <= {*exams} or (exams and not own and all(apart))
                if is_exams or (self._named and first in assignments):
                    names[place] = first
                elif not (exams or {*wanted} <= {*own}):
                    unsure[name] = first
        return list(dict.fromkeys(names)), unsure

    def _sharing(self, name: str, column: Column) -> list[str]:
        """The assignments whose best score a column takes. The first sets its scale.

        A resit with no column, or with one of its exam's, has all of the exam's.
        """
        record, sheet = self._record, self._sheet
        if sheet.lms == MOODLE:
            return with_resits(record, [name])
        first = record.schedule(name).resit_of or chapter_of(name)
        firsts = [each for each in collected(record) if chapter_of(each) == first]
        firsts.sort(key=lambda each: each != name)
        exams = {c for each in firsts for c in columns_of(record, sheet, each)}

        def has_it(each: str) -> bool:
            own = {*columns_of(record, sheet, each)}
            return column in (own if own and exams.isdisjoint(own) else own | exams or {column})

        related = with_resits(record, firsts if name in firsts else [*firsts, name])
        return [each for each in related if each == name or has_it(each)]

    def _grades(self, assignments: Sequence[str]) -> list[ClassGrades]:
        return [class_grades(self._record, a, self._request.autograded_only) for a in assignments]

    @cached_property
    def _left_out(self) -> dict[str, list[str]]:
        """The assignments that each student's total leaves out, make-ups that lower it included."""
        totals = term_totals(self._record, self._grades(collected(self._record)))[1]
        return {total.student.id: total.excused for total in totals}

    def _fill_column(
        self, filler: ColumnFiller, rows: Rows, name: str, tries: Sequence[ClassGrades]
    ) -> None:
        """Give each row its grade on the first of `tries`, or a better one from a resit.

        `name` is the one of them that was asked for.
        """
        column, in_file, scored = filler.column, dict(rows).keys(), set()
        self._filled.add(column)
        usual = max((grade.out_of for grade in tries[0].handed_in), default=0)
        for student, person in rows:
            chances = {c.assignment: g for c in tries if (g := c.by_student.get(student))}
            if not (first := next(iter(chances), None)):
                continue
            best, owner = deciding(chances) or first, chances[first].student
            label = owner.label if owner.id == student else f"{person.name} of {owner.label}"
            is_make_up = best != first and chances[first].excused
            if is_make_up and first in self._left_out.get(student, ()):
                filler.notes.append(f"{label}: {best} {WOULD_LOWER}")
                best, is_make_up = first, False
            score, out_of = (grade := chances[best]).score, grade.out_of
            if best != name and grade.attempts and not grade.excused:
                does = "waits for" if score is None else "has the score of"
                filler.notes.append(f"{label} {does} {best}.")
            if score and usual and best != tries[0].assignment:  # Its full marks may differ.
                score, out_of = score * usual / out_of, usual
            filler.put(person, label, score, out_of, grade.excused, is_make_up)
            if score is not None:
                scored.add(student)
            if grade.attempts:
                self._now[_cell(column, person)] = has_grade(grade)
        grades = next(each for each in tries if each.assignment == name)
        unplaced = [
            _why_no_row(g.student) for g in grades.handed_in if in_file.isdisjoint(g.members)
        ]
        listings = {UNPLACED: unplaced, CHECK: filler.notes} | exceptions(grades, in_file - scored)
        self._told.sentences.append(filler.summary(name))
        self._told.listings |= about(name, listings)


def _no_one(record: Record, sheet: Sheet, assignment: str) -> Refusal:
    why = "is it the file for this class and this assignment?"
    if any(attempt.user.startswith("anon_") for attempt in record.attempts_at(assignment)):
        why = "Canvas imports no grades for anonymous work, so export without --gradebook."
    if sheet.lms == BRIGHTSPACE and not any(person.name for person in sheet.people):
        why = "export it again with Last Name and First Name ticked."
    return Refusal(f"No one who handed in {assignment} is in this {sheet.lms} file; {why}")


def _is_in_no_file(record: Record, sheet: Sheet, student: Student) -> bool:
    """Whether no gradebook of this LMS has had a student. A row may, under another login."""
    systems = {alias.system for alias in record.aliases.under(student.id)}
    return ROW_SYSTEMS.get(sheet.lms, sheet.lms) not in systems and student.role != LEFT


def _work_of(record: Record, student: Student) -> set[str]:
    return {attempt.assignment for attempt in record.attempts.under(("student", student.id))}


def _may_be(record: Record, stray: Student, row: Student) -> bool:
    """Whether someone with no row may be this row's student, under another login."""
    ours, theirs = _work_of(record, stray), _work_of(record, row)
    is_namesake = words_of(stray.name) == words_of(row.name)
    if is_linked(record, stray):  # A guest may have been enrolled since.
        return is_namesake and ours.isdisjoint(theirs)
    return is_namesake or not ours <= theirs


def _why_no_row(student: Student) -> str:
    return f"{student.label}: {student.doubt or 'they are in the class, but not in this file'}."


def _cell(column: Column, person: Person) -> Cell:
    return f'"{column.header}"', person.user


def _numbers_in(sheet: Sheet) -> set[Cell]:
    cells = ((column, person) for column in sheet.columns for person in sheet.people)
    return {_cell(c, person) for c, person in cells if number(person.row[c.index]) is not None}
