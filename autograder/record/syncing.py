"""A record that keeps nbgrader's gradebook in step with itself."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager

from autograder.course_folder import Course
from autograder.errors import Refusal
from autograder.files import digest_of
from autograder.record import from_nbgrader
from autograder.record.gradebook import Gradebook, connect
from autograder.record.policies import plugin_settings
from autograder.record.record import Note, Record, Uncopied
from autograder.record.to_nbgrader import copy_to_nbgrader
from autograder.term import Term, load_term


class SyncedRecord(Record):
    """Each change starts from what formgrader has been given, and ends in nbgrader's tables."""

    def __init__(self, course: Course) -> None:
        super().__init__(course)
        self._gradebook: Gradebook | None = None
        self._seen: object = None

    @contextmanager
    def writing(self) -> Iterator[None]:
        self.sync()
        with super().writing():
            yield
        self.sync()

    def sync(self) -> None:
        """Take in what was entered in nbgrader, and copy out what has changed here."""
        if self.store.db.in_transaction:
            return
        self.store.refresh()
        self._gradebook = self._gradebook or connect(self.course, create=bool(len(self.uncopied)))
        if not (gradebook := self._gradebook):
            return
        seen = gradebook.version(), self._state()
        if len(self.uncopied) or (seen != self._seen and self._differs(gradebook)):
            self._exchange(gradebook, checked=seen[0] if seen == self._seen else None)
            seen = seen[0], self._state()
        self._seen = seen

    def close(self) -> None:
        if self._gradebook:
            self._gradebook.close()
        super().close()

    def _term(self) -> Term:
        try:
            return load_term(self.course.root)
        except Refusal:
            return Term()

    def _state(self) -> dict[str, str]:
        """What the grades depend on outside the record: one assignment's, or under "", all."""
        term, plugin = self._term(), plugin_settings(self.course)
        modules = sorted(self.course.root.glob("*.py")) if plugin else ()
        code = digest_of({path.name: path for path in modules if os.access(path, os.R_OK)})
        settings = term.timezone, term.late, term.categories, plugin, code
        state = {name: repr(granted) for name, granted in term.extensions.items()}
        return state | {"": f"{self.note('copy')} {settings}"}

    def _differs(self, gradebook: Gradebook) -> bool:
        copied = from_nbgrader.copied_values(gradebook)
        return copied.get("state") != self._state() or from_nbgrader.has_entries(gradebook, copied)

    def _exchange(self, gradebook: Gradebook, checked: object) -> None:
        """The record commits first, so that after a kill the same entries are taken in again.

        `checked` is a version of the gradebook that is known to have none.
        """
        with super().writing():
            pass  # It gives a new record its id.
        with gradebook.transaction():
            copied = from_nbgrader.copied_values(gradebook)
            if copied.get("record") != self.note("id"):
                gradebook.run("DELETE FROM descent_copied_grade")
                copied = {}
            with super().writing():
                if checked != gradebook.version():
                    from_nbgrader.take_in_values(self, gradebook, copied, self._term())
                    from_nbgrader.take_in_marks(self, gradebook)
            with super().writing():
                differing = self._state().items() ^ copied.get("state", {}).items()
                wanted = {*self.uncopied, *(Uncopied(name, "") for name, _ in differing)}
                copy_to_nbgrader(self, gradebook, wanted)
                for each in self.uncopied:
                    self.uncopied.remove(each)
                self.notes.put(Note("copy", secrets.token_hex(8)))
                from_nbgrader.store_copied_values(
                    gradebook, record=self.note("id"), state=self._state()
                )
