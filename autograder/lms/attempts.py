"""What a download holds, once its files have been sorted by owner."""

from dataclasses import dataclass, field
from datetime import datetime

from autograder.lms.archive import File

CANVAS, MOODLE, BLACKBOARD, BRIGHTSPACE = "Canvas", "Moodle", "Blackboard", "Brightspace"
PLAIN, HUB = "plain", "hub"
NUMBERED = (CANVAS, MOODLE, BRIGHTSPACE)
"""These know a student by a number of their own; the others use a login or a name."""


@dataclass
class Attempt:
    """What one student handed in at one time."""

    lms: str
    user: str
    """The student's id in that LMS."""
    name: str
    reply_to: str
    """How a file's path must begin for the LMS to pass it back to this student."""
    files: list[File] = field(default_factory=list)
    late: bool = False
    time: datetime | None = None
    """In UTC and without a zone, as nbgrader keeps times."""
    upload: int = 0
    """Canvas gives no time, but it numbers uploads in order."""
    title: str = ""
    """The assignment's name in the LMS, if the download gives it."""


@dataclass(frozen=True)
class Download:
    lms: str
    attempts: list[Attempt]
    """Oldest first."""
    unplaced: list[str]
    """A sentence for each entry that has no certain owner."""
    redated: list[str] = field(default_factory=list)
    """A sentence for each that counts from later than it says."""
