"""nbgrader's Generate Feedback and Release Feedback, by way of `descent feedback`."""

from collections.abc import Callable
from fnmatch import fnmatchcase
from typing import Any

from nbgrader.exchange.default import ExchangeReleaseFeedback

from autograder.course_folder import Course
from autograder.errors import Refusal


class FreshPages:
    """Writes the pages afresh first, so that no student fetches a score that has since changed."""

    def init_src(self: Any) -> None:
        try:
            generate_feedback(self, only_on_hub=True)
        except Refusal as refusal:
            self.fail(str(refusal))
        super().init_src()  # type: ignore[misc]


class ReleaseFeedback(FreshPages, ExchangeReleaseFeedback):
    """For nbgrader's own exchange."""


def generate_feedback(app: Any, only_on_hub: bool = False) -> None:
    """Write the pages that nbgrader's `app` was asked for, or refuse if there can be none."""
    from autograder.classroom import open_record
    from autograder.export.returning import came_by_hub, write_feedback
    from autograder.marking.rescoring import follow_rubrics

    is_wanted, written = _matcher(app.coursedir.student_id), 0
    with open_record(Course.of(app)) as record:
        for name in filter(_matcher(app.coursedir.assignment_id), record.course.assignments()):
            work = [(record.students[a.owner].folder, a) for a in record.attempts_at(name)]
            students = {folder for folder, _ in work if is_wanted(folder)}
            if only_on_hub and students:
                students &= {folder for folder, attempt in work if came_by_hub(record, attempt)}
                if not students:
                    raise Refusal(
                        f"This work did not come through the hub. Run `descent feedback {name}`, "
                        f"and upload feedback/{name}.zip to the LMS."
                    )
            if students:
                moved = {"Grades that moved": follow_rubrics(record, [name])}
                returned = write_feedback(record, name, only=students)
                written += returned.written
                app.log.info("%s", returned.summary[0])
                for title, lines in (moved | returned.listings).items():
                    if lines:
                        app.log.warning("%s", "\n  ".join([f"{title}:", *lines]))
    if not written:
        raise Refusal("No page was written, because this work is not graded. Run `descent grade`.")


def _matcher(pattern: str) -> Callable[[str], bool]:
    """nbgrader's ids are patterns, and a folder's own name may look like one."""
    return lambda name: name == pattern or fnmatchcase(name, pattern or "*")
