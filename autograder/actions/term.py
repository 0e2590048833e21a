"""Changing the term's settings, and deciding on one student's work or on one exercise.

Each action takes words as they were typed, prints nothing, and says whose grades it moved. An empty
time, or `none`, takes the last one back. A setting that is None stays as it is.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, replace
from datetime import datetime, time, timedelta, tzinfo
from typing import Any

from autograder.dates import CLOCK, in_utc, read_typed, to_end_of_day, written
from autograder.edition import OWN_COPY, chapter_of
from autograder.errors import Refusal
from autograder.exam_folder import exam_names, is_exam
from autograder.exams.clock import class_window, print_times
from autograder.listing import Outcome
from autograder.record.changes import moved_grades
from autograder.record.grades import Grader, class_grades, collected, rubric_of, term_totals
from autograder.record.policies import category_of, policy_of, syllabus_of, usual_policy
from autograder.record.record import Record
from autograder.record.results import stored_result
from autograder.reports import explanation
from autograder.rules.facts import SITTING, Attempt, Student
from autograder.rules.lateness import LatePolicy, in_order
from autograder.rules.marks import AS_CORRECTED, AS_HANDED_OUT, EVERYONE, Question, Ruling
from autograder.rules.names import id_key
from autograder.table import number
from autograder.term import EXAMS, HOMEWORK, editing, is_excusal, listed, load_term, read_duration

Figure = str | float | None

RULINGS = {
    EVERYONE: "everyone who hands the assignment in has its points",
    AS_HANDED_OUT: "an answer that passed the check as it was handed out has its points",
    AS_CORRECTED: "every answer is held to the check as it is now",
    "": "each answer has its own score again",
}


def describe(record: Record) -> Outcome:
    """All the term's settings."""
    term = load_term(record.course.root)
    extensions = [
        f"{name}, {student}: {explanation.allowances_in_words(each, term.zone)}"
        for name, granted in term.extensions.items()
        for student, each in granted.items()
    ]
    return Outcome(
        [f"Times are in {term.timezone or 'the zone of this computer'}.", *_late_policies(record)],
        {"Due": _due_dates(record, term.zone), "Extensions": extensions} | _weights(record),
    )


def _due_dates(record: Record, zone: tzinfo) -> list[str]:
    names = record.course.assignments()
    return [f"{n}: {written(due, zone)}" for n in names if (due := record.schedule(n).due)]


def explain(record: Record, typed: str, assignments: Sequence[str] = ()) -> Outcome:
    """How a student came by each grade, and if no assignment is named, by their total."""
    if len(assignments) == 1 and typed in record.course.assignments():
        typed, assignments = assignments[0], [typed]  # The order of the other commands.
    student, lines = one_student(record, typed), []
    names = record.course.assignments(assignments) if assignments else collected(record)
    classes = [class_grades(record, name, only=student.id) for name in names]
    for each in classes:
        grade = each.by_student.get(student.id) or Grader(record, each.assignment).grade(student.id)
        if assignments or grade.attempts or student.id in each.by_student:
            lines += [*explanation.explain_grade(each.assignment, grade), ""]
    if not assignments:
        try:
            syllabus, totals = term_totals(record, classes)
            for total in (total for total in totals if total.student.id == student.id):
                lines += [*explanation.explain_total(total, syllabus), ""]
        except Refusal as refusal:
            lines += [f"No total yet. {refusal}", ""]
    return Outcome(lines[:-1])


def set_due(record: Record, assignment: str, when: str) -> Outcome:
    """Set an assignment's due date."""
    (name,), zone = record.course.assignments([assignment]), load_term(record.course.root).zone
    if is_exam(record.course.root, name) and class_window(record, name):
        raise Refusal(f"{name} is due when it ends; change that with `descent exam time {name}`.")
    due = None if _is_none(when) else in_utc(read_deadline(when, zone), zone)
    with _changing(record, name) as outcome:
        record.schedules.put(replace(record.schedule(name), due=due))
    words = f"is due on {written(due, zone)}" if due else "has no due date"
    return replace(outcome, sentences=[f"{name} {words}."])


def set_late_policy(
    record: Record,
    percent_per_day: Figure = None,
    points_per_day: Figure = None,
    most_percent: Figure = None,
    grace: str | None = None,
    category: str = "",
) -> Outcome:
    """Change the usual policy, or a category's own, which starts as the one that it had."""
    changes = _figures(percent_per_day=percent_per_day, points_per_day=points_per_day)
    if len(list(filter(None, changes.values()))) > 1:
        raise Refusal("Give --percent-per-day or --points-per-day, and not both.")
    changes = changes and {"percent_per_day": 0, "points_per_day": 0} | changes
    changes |= _figures(most_percent=most_percent)
    if grace is not None:
        period = timedelta() if grace == "0" or _is_none(grace) else read_duration(grace)
        if period is None:
            raise Refusal(f"Give --grace with its unit, as in 15m, 2h or 1d, and not as {grace}.")
        changes |= _figures(grace_minutes=period.total_seconds() / 60)
    with _changing(record) as outcome, editing(record.course.root) as document:
        table = _category(document, category) if category else document
        if changes and category and "late" not in table:
            changes = _policy_so_far(record, category, "percent_per_day" in changes) | changes
        for name, value in changes.items():
            table.setdefault("late", {})[name] = value
    return replace(outcome, sentences=_late_policies(record))


def set_time_zone(record: Record, zone: str) -> Outcome:
    """Set the zone of the times that name none, and read those that are stored again."""
    from autograder.intake.class_list import reread_times

    with _changing(record) as outcome:
        with editing(record.course.root) as document:
            document["timezone"] = zone
        reread_times(record, new := load_term(record.course.root).zone)
    kept = "These due dates keep their moment; set again any that you typed as the LMS shows it"
    listings = {kept: _due_dates(record, new)} | outcome.listings
    return Outcome([f"Times are in {zone}."], listings)


def set_weights(
    record: Record,
    weights: Mapping[str, Figure],
    drop_lowest: Figure = None,
    never_drop: Sequence[str] | None = None,
    adds: bool = False,
) -> Outcome:
    """Set assignments' weights, the homework's drops, or what is never dropped.

    With `adds`, what was never dropped stays so, unless `never_drop` has `none`.
    """
    with _changing(record, totals=True) as outcome, editing(record.course.root) as document:
        totals = document.setdefault("totals", {})
        if drops := _figures(drop_lowest=drop_lowest):
            totals.update(drops)
            document.get("categories", {}).get(HOMEWORK, {}).pop("drop_lowest", None)
        if never_drop is not None:
            new = _chapters(record, [n for n in never_drop if not _is_none(n)])
            stays = adds and not any(map(_is_none, never_drop))
            known = {*map(chapter_of, record.course.assignments())}  # An exam may be yet to come.
            old = listed(totals.get("never_drop", []))
            old = [n for n in old if stays or not (adds or chapter_of(n) in known)]
            totals["never_drop"] = list(dict.fromkeys([*old, *new]))
        for chapter, weight in weights.items():
            (chapter,) = _chapters(record, [chapter])
            totals.setdefault("weights", {}).pop(chapter + OWN_COPY, None)
            totals["weights"][chapter] = _figure("weight", weight)
    return replace(outcome, listings=_weights(record) | outcome.listings)


def set_category(
    record: Record,
    name: str,
    assignments: Sequence[str] = (),
    weight: Figure = None,
    drop_lowest: Figure = None,
) -> Outcome:
    """Make or change a category. The assignments are added to it, and leave any other."""
    with _changing(record, totals=True) as outcome, editing(record.course.root) as document:
        if chapters := _chapters(record, assignments):
            for other in document.get("categories", {}).values():
                if "assignments" in other:
                    kept = [a for a in other["assignments"] if chapter_of(a) not in chapters]
                    other["assignments"] = kept
            table = document.setdefault("categories", {}).setdefault(name, {})
            table["assignments"] = [*table.get("assignments", ()), *chapters]
        _category(document, name).update(_figures(weight=weight, drop_lowest=drop_lowest))
    return replace(outcome, listings=_weights(record) | outcome.listings)


def grant(record: Record, assignment: str, typed: str, until: str) -> Outcome:
    """Excuse a student, or give "2 days" longer or a new deadline in place of their last.

    `none` takes back their excusal, or if they have none, their extensions, as "0 days" does.
    """
    (name,), found = record.course.assignments([assignment]), record.find(typed)
    key = one_student(record, typed).folder if found else typed  # A namesake may join later.
    chapter, id_, longer = chapter_of(name), found[0].id if found else "", read_duration(until)
    if id_ in record.linked() and record.aliases.under(("key", id_key(typed))):
        key = typed  # If the link is corrected, the folder goes with the work.
    new: list[Any] = []
    if longer != timedelta() and not _is_none(until):
        zone, is_span = load_term(record.course.root).zone, longer or is_excusal(until)
        new = [until if is_span else read_deadline(until, zone, '"2 days" or ')]
    with _changing(record, name) as outcome, editing(record.course.root) as document:
        tables, old = document.setdefault("extensions", {}), []
        for granted in (tables.setdefault(chapter, {}), tables.get(chapter + OWN_COPY, {})):
            for other, value in granted.unwrap().items() if granted else ():
                if other == typed or (found and record.find(other) == found):
                    old += listed(value)
                    del granted[other]
        grader = Grader(record, name, policy=LatePolicy())  # A faulty plugin is no obstacle.
        is_excused = grader.is_excused(id_) or any(map(is_excusal, old))
        in_doubt = any(a.in_doubt and grader.holds(a) for a in grader.allowances.get(id_, ()))
        on_excusal = is_excusal(until) or ((is_excused or in_doubt) and _is_none(until))
        if kept := [each for each in old if is_excusal(each) != on_excusal] + new:
            tables[chapter][key] = kept if kept[1:] else kept[0]
        # What is taken back is emptied, so that no file of the LMS's brings it again.
        ended: dict[str, Any] = (
            {"excused": False, "in_doubt": False} if on_excusal else {"until": None, "longer": None}
        )
        for each in () if new else record.allowances.under(("student", id_)):
            if each.by != SITTING and chapter_of(each.assignment) == chapter:
                record.allowances.put(replace(each, **ended))
    term = load_term(record.course.root)
    words = explanation.allowances_in_words(
        term.extensions.get(chapter, {}).get(key, []), term.zone
    )
    sentences = [f"{name}, {key}: {words or ('not excused' if on_excusal else 'no extension')}."]
    if is_excused and not on_excusal:
        sentences.append(
            f"They stay excused until you run `descent term extend {name} {key} none`."
        )
    if new and not found:
        sentences.append(
            f"No one is known as {typed} yet. `descent export` says so if that stays true."
        )
    return replace(outcome, sentences=sentences)


def set_time(
    record: Record, assignment: str, typed: str, when: str, number: int | None = None
) -> Outcome:
    """Say when an attempt, by default the latest, was handed in."""
    attempts, zone = _attempts(record, assignment, typed), load_term(record.course.root).zone
    # A time that was typed wrongly may have put the attempt that is meant before another.
    as_they_came = in_order(replace(each, typed_time=None) for each in attempts)
    if number is None and as_they_came[-1].id != attempts[-1].id:
        raise _which_attempt(assignment, typed)
    attempt = _numbered(attempts, len(attempts) if number is None else number)
    moment = None if _is_none(when) else in_utc(_read_date(when, zone, needs_clock=True), zone)
    with _changing(record, name := attempt.assignment) as outcome:
        # The time of the latest attempt, such as an email, also answers for a newer worksheet.
        for each in attempts if attempt is attempts[-1] else ():
            if each.newer and (moment or not each.typed_time):
                record.attempts.put(replace(each, answered=each.newer if moment else ""))
        attempt = record.attempts.put(attempt.timed(moment))
    words = f"on {written(attempt.time, zone)}" if attempt.time else "at no known time"
    sentences = [f"{record.students[attempt.owner].folder} handed {name} in {words}."]
    if moment and not record.schedule(name).due:
        sentences.append(
            f"Only a due date can say if that is late: `descent term due {name} TIME`."
        )
    return replace(outcome, sentences=sentences)


def discard(
    record: Record, assignment: str, typed: str, number: int | None = None, undo: bool = False
) -> Outcome:
    """Keep an attempt from counting: by default, the only one of which nothing could be read."""
    (name,), student = record.course.assignments([assignment]), one_student(record, typed)
    if not undo and (stamp := record.uncollected(name, student.id)):
        with _changing(record, name) as outcome:
            record.add_attempt(Attempt(name, student.id, discarded=True, answered=stamp), {})
        return replace(outcome, sentences=[f"{name}, {student.folder}: counts as not handed in."])
    attempts = _attempts(record, assignment, typed)
    if number is None:
        unread = [a for a in attempts if a.discarded == undo and (undo or _is_unread(record, a))]
        if len(unread) != 1:
            raise _which_attempt(assignment, typed)
        number = attempts.index(unread[0]) + 1
    attempt = _numbered(attempts, number)
    with _changing(record, name) as outcome:
        record.attempts.put(replace(attempt, discarded=not undo))
    words = "may count again" if undo else "no longer counts. Its files are kept"
    folder = record.students[attempt.owner].folder
    return replace(outcome, sentences=[f"{name}, {folder}: attempt {number} {words}."])


def rule_on(
    record: Record, assignment: str, exercise: str, kind: str | None, by: str, undo: bool = False
) -> Outcome:
    """Decide who gets an exercise's points, for work yet to come too.

    With no `kind`, it takes back the decision that is in force.
    """
    (assignment,) = record.course.assignments([assignment])
    results = [(a, r) for a in record.attempts_at(assignment) if (r := stored_result(record, a))]
    known = {(each.notebook, each.cell): each.cell for each in record.rulings.under(assignment)}
    known |= {(e.notebook, e.cell): e.name for _, result in results for e in result.exercises}
    if not known:
        raise Refusal(f"Nothing of {assignment} has been graded; run `descent grade` first.")
    found = [k for k in known if "/".join(k) == exercise]
    found = found or [k for k, name in known.items() if exercise in (name, k[1], f"{k[0]}/{name}")]
    if len(found) != 1:
        names = list(map("/".join, found)) or list(dict.fromkeys(known.values()))
        raise Refusal(f"Name one exercise of {assignment}: {', '.join(names)}.")
    question = Question(assignment, *found[0])
    passed = set(last.passed if (last := record.rulings.get((question, False))) else ())
    for attempt, result in results:
        for e in (e for e in result.exercises if e.answer and (e.notebook, e.cell) == found[0]):
            if e.has_passed:
                passed.add(f"{attempt.owner}/{result.answer_digest(e)}")

    def in_force() -> str:
        ruling = rubric_of(record, assignment).rulings.get(question)
        return ruling.kind if ruling else ""

    with _changing(record, assignment) as outcome:
        change = record.rulings.put if kind and not undo else record.rulings.remove
        change(Ruling(*question, kind or in_force(), by, tuple(sorted(passed))))
    return replace(outcome, sentences=[f"{assignment}, {exercise}: {RULINGS[in_force()]}."])


def link(record: Record, typed: str, login: str) -> Outcome:
    """Say that a student is the one with this login, id or email address."""
    from autograder.intake import linking

    student, login = one_student(record, typed), login.strip().lstrip("#")
    with moved_grades(record) as lines:
        linking.link(record, student, login, typed)
    return Outcome([f"{student.folder} is {login} in the LMS."], {"Grades that moved": lines})


def one_student(record: Record, typed: str) -> Student:
    """The student whom the instructor means, or a refusal."""
    found = record.find(typed)
    if not found:
        raise Refusal(f"No one is known as {typed}; give their folder in submitted/, or login.")
    if found[1:]:
        folders = " or ".join(student.folder for student in found)
        raise Refusal(f"{typed} could be {folders}; give their login or folder.")
    return found[0]


def read_deadline(text: str, zone: tzinfo, other_form: str = "") -> datetime:
    """A deadline as it was typed. A date alone, or 23:59, lasts until the day ends."""
    date = _read_date(text, zone, False, other_form)
    is_alone = date.time() == time() and not CLOCK.search(text)
    return to_end_of_day(date.replace(hour=23, minute=59) if is_alone else date)


def _read_date(text: str, zone: tzinfo, needs_clock: bool, other_form: str = "") -> datetime:
    try:
        return read_typed(text, zone, needs_clock)
    except ValueError as error:
        example = f'{other_form}"2026-10-05 17:00"'
        raise Refusal(f'"{text}" will not do: {error}. Write it like {example}.') from None


def _is_none(text: str) -> bool:
    return text.strip().lower() in ("", "none")


def _figures(**typed: Figure) -> dict[str, float]:
    """The settings that were given. term.toml's reader checks their ranges."""
    return {name: _figure(name, each) for name, each in typed.items() if each not in (None, "")}


def _figure(name: str, typed: Figure) -> float:
    text = str(typed).strip().removesuffix("%")
    value = float(text) if re.fullmatch(r"\d*\.\d+", text) else number(text)
    if value is None:
        raise Refusal(f"The {name.replace('_', ' ')} is a number of 0 or more, and not {typed}.")
    return int(value) if value % 1 == 0 else value


@contextmanager
def _changing(record: Record, *assignments: str, totals: bool = False) -> Iterator[Outcome]:
    """One transaction, whose outcome lists what it moved in these assignments, or in all."""
    both = [chapter_of(name) + end for name in assignments for end in ("", OWN_COPY)]
    with moved_grades(record, both or None, totals) as lines, record.writing():
        record.store.call_watchers()  # Most of these change only term.toml.
        yield Outcome(listings={"Totals that moved" if totals else "Grades that moved": lines})
    with suppress(Refusal):  # A fault in the settings must not stop the command that mends it.
        print_times(record, *assignments)


def _category(document: Any, name: str) -> Any:
    known = [HOMEWORK, EXAMS, *document.get("categories", ())]
    if name not in known:
        raise Refusal(
            f"There is no category {name}; there are {', '.join(dict.fromkeys(known))}. "
            f"`descent term category {name} ASSIGNMENT...` makes it."
        )
    return document.setdefault("categories", {}).setdefault(name, {})


def _policy_so_far(record: Record, category: str, has_new_rate: bool) -> dict[str, float]:
    """The settings that a category's work has been held to, while it had none of its own."""
    term = load_term(record.course.root)
    names = [n for n in record.course.assignments() if category_of(record, term, n) == category]
    usual = LatePolicy() if category == EXAMS else usual_policy(record.course, term)
    policies = [policy_of(record, term, name) for name in names] or [usual]
    if not has_new_rate and any(each.plugin or each != policies[0] for each in policies):
        raise Refusal(f"Give a rate too, such as --percent-per-day 10: {category} has no one rate.")
    settings, default = asdict(replace(policies[0], plugin=None, asks=False)), asdict(LatePolicy())
    return {name: value for name, value in settings.items() if value != default[name]}


def _chapters(record: Record, names: Sequence[str]) -> list[str]:
    """The names under which the syllabus has these assignments."""
    chosen = record.course.assignments(names) if names else []
    for name in chosen:
        if first := record.schedule(name).resit_of:
            raise Refusal(f"{name} is a resit, and counts as {first} does; name that instead.")
    return list(map(chapter_of, chosen))


def _late_policies(record: Record) -> list[str]:
    term = load_term(record.course.root)
    own = {name: each.late for name, each in term.categories.items() if each.late}
    usual = usual_policy(record.course, term)
    lines = [f"Late work costs {explanation.policy_in_words(usual)}."]
    lines += [f"In {name}, it costs {explanation.policy_in_words(p)}." for name, p in own.items()]
    exams = (n for n in exam_names(record.course.root) if policy_of(record, term, n).asks)
    for name in sorted({category_of(record, term, exam) for exam in exams}):
        how = f"`descent term late --category {name}`"
        lines.append(f"But a late exam needs review, until you set a rate with {how}.")
    return lines


def _weights(record: Record) -> dict[str, list[str]]:
    term = load_term(record.course.root)
    try:
        syllabus = syllabus_of(record, term, record.course.assignments())
    except Refusal as refusal:
        return {"No totals yet": [str(refusal)]}
    return dict([explanation.syllabus_in_words(syllabus)])


def _attempts(record: Record, assignment: str, typed: str) -> list[Attempt]:
    """The student's own attempts or else their group's, oldest first."""
    (name,), student = record.course.assignments([assignment]), one_student(record, typed)
    groups = [a.owner for a in record.attempts_at(name) if student.id in a.members]
    for owner in (student.id, *groups):
        if attempts := record.attempts_at(name, owner):
            return in_order(attempts)
    raise Refusal(f"{typed} has not handed in {name}; give their folder in submitted/.")


def _which_attempt(assignment: str, typed: str) -> Refusal:
    lists = f"`descent term explain {typed} {assignment}` lists them"
    return Refusal(f"Say which with --attempt; {lists}.")


def _numbered(attempts: list[Attempt], number: int) -> Attempt:
    if not 1 <= number <= len(attempts):
        raise Refusal(f"There is no attempt {number}: the last is {len(attempts)}.")
    return attempts[number - 1]


def _is_unread(record: Record, attempt: Attempt) -> bool:
    result = stored_result(record, attempt)
    return bool(result and all(exercise.review for exercise in result.exercises))
