"""The term's settings as the rules take them: the syllabus, late policies and allowances."""

import math
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from autograder.course_folder import Course
from autograder.edition import OWN_COPY, chapter_of
from autograder.errors import Refusal
from autograder.exam_folder import is_exam
from autograder.record.record import Record
from autograder.rules.facts import Allowance
from autograder.rules.lateness import LatePolicy
from autograder.rules.syllabus import Category, Syllabus
from autograder.term import FILE, HOMEWORK, Term

PAST_EXAMS = "past exams"
"""The record's note of earlier terms' exams, whose settings wait for new ones of the same names."""


def category_of(record: Record, term: Term, assignment: str) -> str:
    """The name of an assignment's category. A resit's is that of the first exam."""
    first = record.schedule(assignment).resit_of or assignment
    return term.category_of(first, is_exam(record.course.root, first))


def policy_of(record: Record, term: Term, assignment: str) -> LatePolicy:
    """An assignment's late policy. An exam has only its category's own, and asks without a rate."""
    own, schedule = (
        term.category(category_of(record, term, assignment)),
        record.schedule(assignment),
    )
    if is_exam(record.course.root, assignment) and not schedule.late_as_homework:
        return replace(own.late or LatePolicy(), asks=not (own.has_rate or schedule.late_is_free))
    return own.late or usual_policy(record.course, term)


def usual_policy(course: Course, term: Term) -> LatePolicy:
    """The policy in term.toml, or with no rate there, nbgrader's late plugin."""
    if term.late.charges or not plugin_settings(course):
        return term.late
    return replace(term.late, plugin=_plugin(course))


def plugin_settings(course: Course) -> dict[str, object]:
    """What nbgrader_config.py says of late work."""
    ends = ("LateSubmissionPlugin", "LatePenalties")
    return {name: section for name, section in course.config.items() if name.endswith(ends)}


def allowances_of(record: Record, term: Term, assignment: str) -> dict[str, list[Allowance]]:
    """Each student's extensions and excusals: those in term.toml, and those from elsewhere."""
    chapter, found = chapter_of(assignment), defaultdict(list)
    for name in filter(term.extensions.get, term.extensions.keys() - {chapter}):
        if not any(record.course.source(name + end).is_dir() for end in ("", OWN_COPY)):
            raise Refusal(f"{FILE} has extensions for {name}, which is not an assignment.")
    for name in (chapter, chapter + OWN_COPY):
        for allowance in record.allowances.under(name):
            found[allowance.student].append(allowance)
    for typed, granted in term.extensions.get(chapter, {}).items():
        for student in record.find(typed):
            found[student.id] += [replace(each, student=student.id) for each in granted]
    return found


def require_folders(record: Record, names: Iterable[str]) -> None:
    """Refuse to add up without the work for an exam or an assignment whose folder has gone."""
    for name in sorted(set(names) - set(record.course.assignments())):
        if record.course.students(name):
            above = "exams" if record.seats.under(name) else "source"
            raise Refusal(
                f"{above}/{name} is gone, but has work handed in. Put it back, or give each "
                f"submitted/STUDENT/{name} its new name, or if it is not to count, remove those."
            )


def syllabus_of(record: Record, term: Term, assignments: Sequence[str]) -> Syllabus:
    """How these assignments add up. A weight is 1 unless term.toml gives another."""
    known = record.course.assignments()
    require_folders(record, (each.assignment for each in (*record.seats, *record.attempts)))
    named = (name for category in term.categories.values() for name in category.assignments)
    for name in (*term.weights, *term.never_drop, *named):
        if name not in (*map(chapter_of, known), *(record.note(PAST_EXAMS) or ())):
            raise Refusal(f"{FILE} names {name}, but the assignments are {', '.join(known)}.")

    resits, kept = {}, set()
    members: dict[str, dict[str, float]] = defaultdict(dict)
    for name in assignments:
        first = name
        while record.schedule(first).resit_of in assignments:
            first = record.schedule(first).resit_of
        if chapter_of(first) in assignments:  # Some handed in the original, and some the copy.
            first = chapter_of(first)
        counts_as = record.schedule(name).resit_of or chapter_of(name)
        if counts_as in term.never_drop:
            kept.add(name)
        if first != name:
            resits[name] = first
        elif weight := term.weights.get(counts_as, 1):
            members[category_of(record, term, name)][name] = weight

    categories = []
    is_weighted = any(category.weight is not None for category in term.categories.values())
    for name, weights in members.items():
        settings = term.category(name)
        if is_weighted and settings.weight is None:
            raise Refusal(
                f"{min(weights)} is in the category {name}, which has no weight; give it one "
                f"with `descent term category {name} --weight N`."
            )
        drops = settings.drop_lowest
        if drops is None:
            drops = term.drop_lowest if name == HOMEWORK else 0
        if settings.weight != 0:
            categories.append(Category(name, weights, settings.weight, drops))
    return Syllabus(categories, frozenset(kept), resits)


def _plugin(course: Course) -> Callable[[str, float, float], float] | None:
    """nbgrader's late plugin, if it charges. Its module may be in the course's folder."""
    from nbgrader.plugins import LateSubmissionPlugin
    from nbgrader.preprocessors import AssignLatePenalties

    for path in course.root.glob("*.py"):  # A server would keep the version that it read first.
        if getattr(sys.modules.get(path.stem), "__file__", None) == str(path):
            del sys.modules[path.stem]
    sys.path.append(str(course.root))
    try:
        assigner = AssignLatePenalties(config=course.config)
        assigner.init_plugin()
    except Exception as error:
        cause = error.__context__ or error
        raise Refusal(f"The late plugin in nbgrader_config.py cannot be used: {cause}.") from error
    finally:
        sys.path.remove(str(course.root))
    plugin = assigner.plugin_inst
    if type(plugin) is LateSubmissionPlugin and plugin.penalty_method == "none":
        return None

    def ask(student: str, score: float, seconds_late: float) -> float:
        try:
            penalty = float(plugin.late_submission_penalty(student, score, seconds_late) or 0)
            if math.isnan(penalty):
                raise ValueError("the penalty is not a number")
        except Exception as error:  # The plugin is the instructor's own Python.
            raise Refusal(f"The late plugin failed for {student}: {error!r}.") from error
        return penalty

    return ask
