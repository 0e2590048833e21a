"""What is known of a class: who is in it, what they handed in, and what they were allowed.

Every time is in UTC and has no zone, as in nbgrader.
"""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta

STUDENT, LEFT, STAFF, GROUP = "student", "left", "staff", "group"
"""The roles. Only a STUDENT is expected to hand work in. A GROUP owns its members' work."""

LOGIN, FOLDER = "login", "folder"
"""Two systems of aliases: any login, id or email address, and a name in submitted/."""
TEAM = "Moodle group"
"""The system of the aliases that put a student in a group for one assignment."""

MOODLE = "Moodle"
"""The one LMS whose times come apart from its work."""
GRADESCOPE = "Gradescope"
"""The one LMS that gives each member of a group an attempt of their own."""

ON_TIME, LATE, FORGIVEN = "on time", "late", "forgiven"
"""Canvas gives these in place of a time. FORGIVEN work was LATE in one download but not in all."""

INSTRUCTOR, SITTING = "the instructor", "another sitting"
"""Who made an allowance. That of a SITTING is the end of an exam that is sat at another time."""
UNASSIGNED = "Canvas, which has not assigned it"
"""The maker of an excusal that holds only while nothing is handed in."""
NEWER = (
    "a Moodle worksheet shows a later hand-in than any that was collected; collect a new zip with "
    "its worksheet, or say when this one came with `descent term time`"
)
"""The `fault` of a Moodle attempt that has been replaced by one yet to be collected."""


@dataclass(frozen=True)
class Student:
    """One person, or one group."""

    id: str
    """The student's id, which never changes. It is the first name that their folder had."""
    folder: str
    """Their name in submitted/, in nbgrader and in exports."""
    name: str = ""
    role: str = STUDENT
    email: str = ""
    first_name: str = ""
    last_name: str = ""
    listed: bool = False
    """Whether a roster or an LMS's gradebook has them."""
    stand_in: bool = False
    """Whether their folder's name will give way to the one that their first work brings."""
    doubt: str = ""
    """Why it is not known who this is, and what settles it. Until then they have no total."""
    could_be: tuple[str, ...] = ()
    """With a doubt: the students whose work this may be, or none if it may be anyone's."""
    is_back: bool = False
    """Whether the instructor has said that they have not left, whatever a gradebook says."""
    moved_from: str = ""
    """If their folder was made by moving work into it: the id of the student who had that."""

    @property
    def shown_name(self) -> str:
        return self.name if self.name and self.name.isprintable() else self.folder

    @property
    def label(self) -> str:
        """The name, with the folder that tells namesakes apart."""
        name = self.shown_name
        return name if name == self.folder else f"{name} ({self.folder})"


@dataclass(frozen=True)
class Alias:
    """A student's key in some system, such as an LMS."""

    system: str
    key: str
    student: str
    assignment: str = ""
    """The one assignment for which it holds, if it does not last all term."""
    by: str = ""
    """INSTRUCTOR if it was typed, and so outranks what any file says."""


@dataclass(frozen=True)
class Attempt:
    """What one student or group handed in at one time."""

    assignment: str
    owner: str
    id: int = 0
    """The record numbers attempts as they reach it, and uses no number twice."""
    members: tuple[str, ...] = ()
    """Of a group's work: the students who take its grade."""
    reported_time: datetime | None = None
    """When a file says that it was handed in."""
    typed_time: datetime | None = None
    """When the instructor says that it was."""
    stamp: str = ""
    """The reported time as the file wrote it, which another time zone would read otherwise."""
    possible_times: tuple[datetime | None, ...] = ()
    """If Moodle's files leave its time in doubt: each that it may be, in order. None is any."""
    saved: tuple[datetime, ...] = ()
    """Of the first Moodle zip with its files: its entries' local date, if any, and its own."""
    chosen_after: datetime | None = None
    """If its owner went back to it in Gradescope: the time of the last that they gave up for it."""
    time_fault: str = ""
    """Why the time that a file gives cannot be read."""
    newer: str = ""
    """The stamp of a later hand-in that a Moodle worksheet shows, and that was not collected."""
    answered: str = ""
    """The stamp of the uncollected hand-in that the instructor has set aside."""
    lms_says: str = ""
    """ON_TIME, LATE or FORGIVEN, from an LMS that gives no time."""
    upload: int = 0
    """The LMS's number for the upload, which is higher for a later attempt."""
    discarded: bool = False
    """Whether the instructor has said that it does not count."""
    mends: int = 0
    """The id of the damaged download of it, which was discarded when this one came."""
    lms: str = ""
    """Where it came from. Empty for a folder that was put in submitted/ by hand."""
    user: str = ""
    name: str = ""
    """The owner's name, and above it their id, as the download had them."""
    reply_to: str = ""
    """How a file's path must begin for the LMS to pass it back to the owner."""
    title: str = ""
    """The assignment's name in the LMS, if the download gives it."""
    left_out: tuple[str, ...] = ()
    """A sentence for each file that could not be collected."""
    added: tuple[str, ...] = ()
    """If it only adds files to the attempt before it, as in Brightspace: their names."""
    digest: str = ""
    """Of the files as they were collected. An instructor may edit them afterwards."""

    @property
    def time(self) -> datetime | None:
        return self.typed_time or self.reported_time

    @property
    def fault(self) -> str:
        """What the instructor has yet to settle about when it came."""
        if self.newer not in ("", self.answered):
            return NEWER
        return "" if self.typed_time else self.time_fault

    def timed(self, time: datetime | None) -> "Attempt":
        """With the instructor's time, which answers for the worksheets so far and no newer one."""
        return replace(self, typed_time=time, answered=self.newer if time else "")


@dataclass(frozen=True)
class WorksheetTime:
    """When a Moodle worksheet says that a student, or their `group`, handed in. It may be empty."""

    assignment: str
    student: str
    stamp: str
    group: str = ""
    saved: datetime = datetime.max
    """When the newest worksheet that says so was saved."""


@dataclass(frozen=True)
class Allowance:
    """One student's extension or excusal."""

    assignment: str
    student: str
    by: str
    """INSTRUCTOR, or the system that granted it."""
    until: datetime | None = None
    longer: timedelta | None = None
    excused: bool = False
    stamp: str = ""
    """`until` as an LMS wrote it, which another time zone would read otherwise."""
    column: str = ""
    """The header of the gradebook's column in which an excusal was read."""
    in_doubt: bool = False
    """Whether that may not be this assignment's. Then there is no excusal yet, and no total."""


@dataclass(frozen=True)
class Schedule:
    """When an assignment is due, which exam it is a resit of, and where its grades go."""

    assignment: str
    due: datetime | None = None
    resit_of: str = ""
    late_as_homework: bool = False
    """Whether this is an exam that was set before exams had a late policy of their own."""
    late_is_free: bool = False
    """Whether this is an exam that was sat before then, with no due date."""
    columns: tuple[str, ...] = ()
    titles: tuple[str, ...] = ()
    """The titles, and above them the ids, of the LMS's columns that it has filled, latest first."""


@dataclass(frozen=True)
class Seat:
    """A student's place on an exam's roster."""

    assignment: str
    student: str
    paper: str
    """The id under which the exam keeps their paper and its key."""
