"""What a download holds, once its files have been sorted by owner."""

from dataclasses import dataclass, field
from datetime import datetime

from autograder.intake.archive import File
from autograder.rules.facts import MOODLE

CANVAS, BLACKBOARD, BRIGHTSPACE = "Canvas", "Blackboard", "Brightspace"
PLAIN, HUB = "plain", "hub"
NUMBERED = (CANVAS, MOODLE, BRIGHTSPACE)
"""The LMSs that know a student by a number of their own; the others use a login or a name."""


@dataclass
class Upload:
    """What one sender handed in at one time, before it is known which student they are."""

    lms: str
    user: str
    """The sender's id in that LMS."""
    name: str
    reply_to: str
    """How a file's path must begin for the LMS to pass it back. Canvas's is a whole name."""
    files: list[File] = field(default_factory=list)
    late: bool = False
    time: datetime | None = None
    """The hand-in time as the download gives it. With no zone, it is in the LMS's."""
    chosen_after: datetime | None = None
    """The time of the last upload that its sender gave up, if they went back to this one."""
    saved: tuple[datetime, ...] = ()
    """The dates of its zip, as `Attempt.saved` has them. Only Moodle's need them."""
    number: int = 0
    """Canvas gives no time, but it numbers uploads in order."""
    title: str = ""
    """The assignment's name in the LMS, if the download gives it."""
    school_id: str = ""
    entry: str = ""
    """A plain entry's name, of which `user` may be only the end."""


@dataclass(frozen=True)
class Download:
    """A class's work on one assignment, as an LMS or a hub gives it."""

    lms: str
    uploads: list[Upload]
    """Oldest first."""
    unplaced: list[str]
    """A sentence for each entry that has no certain owner."""
    redated: list[str] = field(default_factory=list)
    """A sentence for each entry that counts from later than it says."""
    originals: list[str] = field(default_factory=list)
    """Those who handed in an assignment that the class's own copy has replaced."""
