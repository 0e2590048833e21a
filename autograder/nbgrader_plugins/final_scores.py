"""Makes formgrader's tables subtract the late penalties that the record copies to nbgrader."""

from collections import defaultdict
from collections.abc import Callable
from functools import cache, wraps
from inspect import signature
from itertools import product
from typing import Any

from nbgrader.api import Assignment, Notebook, SubmittedAssignment, SubmittedNotebook
from nbgrader.apps.api import NbGraderAPI
from tornado.web import HTTPError

from autograder.errors import Refusal

AVERAGES = ("get_assignment", "get_assignments", "get_notebooks")
SCORES = (
    *("get_submission", "get_submissions", "get_notebook_submissions", "get_student"),
    *("get_students", "get_student_submissions", "get_student_notebook_submissions"),
)


@cache
def show_final_scores() -> None:
    for name in AVERAGES + SCORES:
        setattr(NbGraderAPI, name, _with_penalties(getattr(NbGraderAPI, name)))
    NbGraderAPI.get_submitted_timestamp = _recorded_time


def _recorded_time(
    api: NbGraderAPI,
    assignment_id: str,
    student_id: str,
    stock: Any = NbGraderAPI.get_submitted_timestamp,
) -> Any:
    """nbgrader calls work ungraded unless this is the time in its tables, which is the record's."""
    times, work = vars(api).get("_times") or {}, (assignment_id, student_id)
    return times[work] if work in times else stock(api, *work)


def _with_penalties(method: Callable[..., Any]) -> Callable[..., Any]:
    name = method.__name__

    @wraps(method)
    def adjusted(api: NbGraderAPI, *args: Any, **options: Any) -> Any:
        # These methods call one another, and a score must lose its penalty once.
        if vars(api).get("_times") is not None:
            return method(api, *args, **options)
        from autograder.classroom import open_record
        from autograder.course_folder import Course
        from autograder.term import load_term

        times = {}
        try:
            with open_record(Course.of(api)) as record:  # This brings the copy up to date.
                times = record.latest_times()
                load_term(record.course.root)  # Under a faulty policy it has no penalties.
        except Refusal as refusal:
            if "assignment" not in name:  # Those rows hold formgrader's buttons.
                raise HTTPError(500, "%s", refusal) from refusal
        vars(api)["_times"] = times
        try:
            found = method(api, *args, **options)
        finally:
            vars(api)["_times"] = None
        penalties, asked = _penalties(api), signature(method).bind(api, *args, **options).arguments
        for row in found if isinstance(found, list) else filter(None, [found]):
            assignment = asked.get("assignment_id", row.get("name"))
            lost = penalties[assignment, row["name"] if "notebook" in name else None]
            if name in AVERAGES and lost:
                row["average_score"] -= sum(lost.values()) / len(lost)
            elif name in SCORES and row.get("autograded", True):
                row["score"] -= lost.get(row.get("student", row["id"]), 0)
        return found

    return adjusted


def _penalties(api: NbGraderAPI) -> dict[tuple[str | None, str | None], dict[str, float]]:
    """Each student's penalty, by assignment and notebook. None stands for all of them."""
    found: dict[Any, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    columns = Assignment.name, Notebook.name, SubmittedAssignment.student_id
    with api.gradebook as gradebook:
        rows = gradebook.db.query(SubmittedNotebook.late_submission_penalty, *columns)
        rows = rows.join(SubmittedNotebook.assignment).join(SubmittedNotebook.notebook)
        for penalty, assignment, notebook, student in rows.join(Notebook.assignment):
            for key in product((assignment, None), (notebook, None)):
                found[key][student] += penalty or 0
    return found
