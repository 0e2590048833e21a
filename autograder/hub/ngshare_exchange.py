"""nbgrader's buttons and commands through ngshare. It needs the package ngshare_exchange."""

import tempfile
from pathlib import Path
from typing import Any

import ngshare_exchange
from nbgrader.exchange import ExchangeFactory

from autograder.course_folder import Course
from autograder.errors import Refusal
from autograder.hub.exchange import require_work
from autograder.intake import ngshare
from autograder.nbgrader_plugins.feedback import FreshPages
from autograder.nbgrader_plugins.release_assignment import EditionMixin


class SureSubmit(ngshare_exchange.ExchangeSubmit):
    """The package's own Submit reports success though the upload failed."""

    def copy_files(self) -> None:
        path = f"/assignment/{self.coursedir.course_id}/{self.coursedir.assignment_id}"
        with tempfile.TemporaryDirectory() as released:
            self.decode_dir((self.ngshare_api_get(path) or {}).get("files", []), released)
            require_work(self, Path(released))
        super().copy_files()
        if self.timestamp is None:
            self.fail("Nothing was submitted: ngshare did not take it. Tell your instructor.")


class CollectsFirst:
    """To withdraw or replace an assignment, ngshare deletes it with all its hand-ins."""

    def ngshare_api_delete(self: Any, url: str) -> Any:
        from autograder.hub.week import collect_all

        try:
            collect_all(Course.of(self), url.rpartition("/")[2])
        except Refusal as refusal:
            self.fail(f"ngshare would delete the hand-ins too, so nothing was done. {refusal}")
        return super().ngshare_api_delete(url)  # type: ignore[misc]


class SafeList(CollectsFirst, ngshare_exchange.ExchangeList):
    """It withdraws an assignment, as `nbgrader list --remove`."""


class SureRelease(CollectsFirst, EditionMixin, ngshare_exchange.ExchangeReleaseAssignment):
    """The package's own Release reports success though the upload failed."""

    def copy_files(self) -> None:
        super().copy_files()
        if self.ngshare_api_get(self.dest_path, {"list_only": "true"}) is None:
            self.fail("Nothing was released. Has `descent hub enrol` been run?")


class ReleaseFeedback(FreshPages, ngshare_exchange.ExchangeReleaseFeedback):
    """The package's own stops at the first page whose hand-in ngshare has deleted."""

    def start(self) -> list[str]:
        """Returns the students who can fetch no page."""
        try:
            held = ngshare.stamps(self.coursedir.course_id, self.coursedir.assignment_id)
        except Refusal as refusal:
            self.fail(str(refusal))
        self._held = {(user, ngshare.time_of(stamp)) for user, stamp in held}
        self._unreached: list[str] = []
        super().start()
        if self._unreached:
            self.log.warning("%s: %s", ngshare.NO_HAND_IN, ", ".join(self._unreached))
        return self._unreached

    def post_feedback(self, student: str, stamp: str, pages: Any) -> Any:
        if stamp and (student, ngshare.time_of(stamp)) in self._held:
            return super().post_feedback(student, stamp, pages)
        self._unreached.append(student)
        return {}


def use_ngshare(config: Any, url: str) -> None:
    ngshare_exchange.configureExchange(config, url.rstrip("/"))
    config.ExchangeFactory.submit = SureSubmit
    config.ExchangeFactory.list = SafeList
    # Not as settings, which the course's own would override with classes for an exchange folder.
    ExchangeFactory.ReleaseFeedback = lambda _, **options: ReleaseFeedback(**options)
    ExchangeFactory.ReleaseAssignment = lambda _, **options: SureRelease(**options)
