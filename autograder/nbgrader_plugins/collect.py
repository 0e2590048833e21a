"""`nbgrader collect` and formgrader's Collect button, as `descent collect`.

A hub's students load this module with the rest of the exchange, so it imports little.
"""

from dataclasses import replace

from nbgrader.exchange.default import ExchangeCollect

from autograder.errors import Refusal
from autograder.nbgrader_plugins.final_scores import show_final_scores
from autograder.wording import printable

# nbgrader has no setting for formgrader's tables, but loads this class before it fills any.
show_final_scores()


class Collect(ExchangeCollect):
    """nbgrader's own deletes the earlier attempt, trusts a folder's name and follows links."""

    def start(self) -> None:
        try:
            self._collect()
        except Refusal as refusal:
            self.fail(str(refusal))

    def _collect(self) -> None:
        from autograder.classroom import open_record
        from autograder.course_folder import Course
        from autograder.intake.collecting import THE_HUB, collect_download
        from autograder.intake.exchange import from_exchange

        if self.before_duedate:
            raise Refusal(
                "Every attempt is collected, and a late one never costs what was earned on time. "
                "For late work to earn nothing, run `descent term late --percent-per-day 100`."
            )
        course = Course.of(self)
        (assignment,) = course.assignments([self.coursedir.assignment_id])
        with open_record(course) as record:
            found = from_exchange(record, assignment)
            if (student := self.coursedir.student_id) not in ("", "*"):
                found = replace(found, uploads=[u for u in found.uploads if u.user == student])
            collected = collect_download(record, assignment, found)
        self.log.info("%s: %s", assignment, collected.tally(THE_HUB))
        for title, lines in collected.listings.items():
            for line in lines:
                self.log.warning("%s: %s", title, printable(line))
