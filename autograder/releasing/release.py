"""Releasing assignments: all that are asked for, or none."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from autograder.course_folder import Course
from autograder.edition import instructors_edition
from autograder.errors import Refusal
from autograder.releasing.copies import student_copies
from autograder.releasing.folder import replace_release, stale_files
from autograder.releasing.side_files import SideFiles
from autograder.releasing.solutions import run_solutions
from autograder.settings import read_settings


@dataclass
class Release:
    """What `release/` should hold for some assignments, and where it does not."""

    course: Course
    copies: dict[str, bytes]
    stale: list[str]
    sides: dict[str, SideFiles]
    notes: list[str]

    def test(self, remember: bool = True) -> list[str]:
        """Refuse a solution that loses points, or a marked cell's removal. Returns other notes."""
        return self.notes + run_solutions(self.course, self.sides, remember)

    def write(self) -> None:
        """Bring `release/` up to date."""
        if self.stale:
            replace_release(self.course.folder("release"), self.copies, self.stale)

    def require_fresh(self) -> None:
        """Refuse if `release/` is not up to date."""
        if self.stale:
            raise Refusal(f"release/ is stale in {', '.join(self.stale)}: run `descent release`.")


def course_at(root: Path) -> Course:
    """The course in a folder, whether or not it has any assignment."""
    config = read_settings()
    config.CourseDirectory.root = str(root)
    return Course(None, config)


def plan_release(course: Course, only: Sequence[str] = ()) -> Release:
    """The release of the edition's assignments, or just those named. It changes nothing."""
    edition, source = instructors_edition(course.root), course.folder("source")

    def wanted(assignment: str) -> bool:
        return edition.takes(assignment) and (not only or assignment in only)

    if not (edition.assignments or edition.left_out):
        raise Refusal(f"There are no assignments in {source}.")
    copies: dict[str, bytes] = {}
    sides, notes = {}, []
    for name in filter(wanted, edition.assignments):
        files, sides[name], more = student_copies(course, name, edition.data.get(name, ()))
        copies |= files
        notes += more
    stale = stale_files(course.folder("release"), source, copies, wanted)
    return Release(course, copies, stale, sides, notes)
