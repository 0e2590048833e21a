"""Collecting work and gradebook files: one path for every way in."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from operator import attrgetter
from pathlib import Path

from autograder.errors import Refusal
from autograder.intake import class_list, mistakes
from autograder.intake.archive import dates_of, files_in
from autograder.intake.class_list import BEHIND, is_worksheet_for, take_in_sheet
from autograder.intake.downloads import recognise
from autograder.intake.downloads.plain import prefixes_of
from autograder.intake.events import Fact, note_event, said_of
from autograder.intake.exchange import from_exchange
from autograder.intake.excusals import columns_to_read
from autograder.intake.identity import ANONYMOUS, ENTRY, Identity, Key
from autograder.intake.people import questions
from autograder.intake.placing import attempt_of, doubt_members, holds_notebook, place
from autograder.intake.senders import senders_in
from autograder.intake.sheet import Sheet, read_sheet
from autograder.intake.terms import by_term
from autograder.intake.uploads import BLACKBOARD, BRIGHTSPACE, HUB, MOODLE, PLAIN, Download, Upload
from autograder.intake.worksheets import Rows, find_groups, out_of_date, team_key
from autograder.listing import Listings, Outcome
from autograder.record.changes import moved_grades
from autograder.record.policies import require_folders
from autograder.record.record import Record
from autograder.rules.facts import GROUP, LATE, Attempt, Student, WorksheetTime
from autograder.rules.lateness import in_order
from autograder.rules.names import words_of
from autograder.term import load_term
from autograder.times import now
from autograder.wording import counted

NEW, RESUBMITTED, UNCHANGED, OLDER = "new", "resubmitted", "unchanged", "older"
TITLES = {
    RESUBMITTED: "Resubmitted; the earlier attempt is kept in submitted/STUDENT/.history",
    OLDER: "Older than the attempt already collected, which stays",
}
THE_HUB = "the hub"
ANOTHER_TERMS = "{}: by its time, this is another term's work; --anyway takes it."


@dataclass
class Collected(Outcome):
    """What a collect did. `event` is the number that undoes it, if it changed anything."""

    outcomes: Counter[str] = field(default_factory=Counter)
    event: int | None = None

    def tally(self, origin: str) -> str:
        counts = ", ".join(f"{n} {what}" for what, n in self.outcomes.items())
        students = counted(self.outcomes.total(), "student")
        return f"{students} from {origin}{counts and f' ({counts})'}."


def collect(
    record: Record,
    assignment: str,
    download: Path | None,
    gradebook: Path | None = None,
    anyway: bool = False,
    owner: Student | None = None,
) -> Collected:
    """Collect a zip or a folder, or with None, all that waits on the hub.

    With an `owner`, all of it is theirs, whatever its files are called.
    """
    sheet = read_sheet(gradebook) if gradebook else None
    if download and owner:
        upload = Upload(PLAIN, owner.folder, "", "", files_in(download))
        found, origin = Download(PLAIN, [upload], []), download.name
    elif download:
        found, origin = read_download(record, assignment, download), download.name
    else:
        found, origin = from_exchange(record, assignment), THE_HUB
    if download and not found.uploads:
        why = f"Nothing in {origin} is named after a student, so nothing was collected."
        raise Refusal(" ".join([why, *found.unplaced[:3]]))
    if download and found.lms == MOODLE:
        saved = dates_of(download)
        found = replace(found, uploads=[replace(each, saved=saved) for each in found.uploads])
    done = collect_download(record, assignment, found, origin, sheet, anyway)
    source = f"a {found.lms} download" if download else THE_HUB
    done.sentences.append(f"{assignment}: {done.tally(source)}")
    is_timed = found.lms in (BLACKBOARD, BRIGHTSPACE) or (sheet and sheet.lms == MOODLE)
    if is_timed and not load_term(record.course.root).timezone:
        done.sentences.append(
            f"Its times were read in this computer's zone, {datetime.now().astimezone():%Z}. If "
            "the LMS's differs, run `descent term timezone ZONE`."
        )
    return done


def read_download(record: Record, assignment: str, path: Path) -> Download:
    """A zip or folder from an LMS, or with an entry for each student."""
    if record.course.submitted(assignment, "anyone").resolve().is_relative_to(path.resolve()):
        raise Refusal(f"{path} is or holds submitted/; give the download itself.")
    known = {form for s in record.students for form in (s.folder, words_of(s.name)) if form}
    known |= {alias.key for alias in record.aliases if not alias.assignment}
    entries = (a.key for a in record.aliases if (a.system, a.assignment) == (ENTRY, assignment))
    known |= {prefix for entry in entries for prefix in prefixes_of(entry)}
    return recognise(files_in(path), assignment, {*known, *record.course.source_files(assignment)})


def collect_download(
    record: Record,
    assignment: str,
    download: Download,
    origin: str = THE_HUB,
    sheet: Sheet | None = None,
    anyway: bool = False,
) -> Collected:
    """Keep each attempt in a download, and what its gradebook file says. It is all or nothing.

    `origin` names the download. Unless `anyway`, another class's or assignment's is refused.
    """
    if not record.attempts.under(assignment):  # It may be the new name of one that has gone.
        require_folders(record, (each.assignment for each in record.attempts))
    uploads, zone = download.uploads, load_term(record.course.root).zone
    is_trusted = anyway or download.lms == HUB
    unsure: list[Upload] = []
    if download.lms == HUB:
        uploads, unsure = by_term(record, uploads)
        if anyway:
            uploads, unsure = sorted(uploads + unsure, key=attrgetter("time")), []
    if not is_trusted:
        mistakes.refuse_other_assignment(record.course, assignment, uploads)
    if sheet and not is_worksheet_for(record, sheet, assignment, uploads):
        raise Refusal(
            f"No one in the download is in {sheet.name}; is it the worksheet for this class and "
            "this assignment? Nothing was collected."
        )
    columns = columns_to_read(record, sheet, [assignment]) if sheet else {}
    with moved_grades(record, [*{assignment, *columns}]) as moved, record.writing():
        last_attempt = record.note("last attempt") or 0
        rows: Rows = ()
        said: list[Fact] = []
        told: Listings = {}
        if sheet:
            rows, said = take_in_sheet(record, sheet, columns, anyway)
            told = class_list.disagreements(record, sheet, columns, rows)
        senders = _senders(record, assignment, uploads)
        stamps = (each for each in said if isinstance(each, WorksheetTime) and each.stamp)
        times = {(t.group, "" if t.group else t.student): t for t in stamps}
        is_by_groups = any(row.group for _, row in rows)
        with mistakes.classmates(record, origin, senders, is_trusted or is_by_groups) as owners:
            for owner, upload in zip(owners, uploads):
                time = times.get((team_key(upload.name), ""), times.get(("", owner)))
                if upload.lms == MOODLE and time:
                    is_own = not out_of_date(upload.saved, time, zone, any_clock=anyway)
                    upload.time = datetime.fromisoformat(time.stamp) if is_own else None
        sent = [attempt_of(upload, assignment, "", zone) for upload in uploads]
        if not is_trusted:
            mistakes.refuse_other_term(record, origin, sent)
        elif not anyway:  # A hub gives this class's work again, along with any other's.
            past = [each for each in sent if each.time and each.time <= now()]
            for arriving in (past[:1], past[-1:]):
                mistakes.refuse_other_term(record, origin, arriving)
        placed = [place(record, assignment, o, u, zone) for o, u in zip(owners, uploads)]
        find_groups(record)
        said[:0] = said_of(owners, senders)  # A row says more of them, and so comes last.
        said += (replace(each, id=a.id, added=a.added) for each, a in zip(sent, placed))
        event = note_event(record, assignment, origin, said, sheet)
        behind = class_list.reread_times(record, zone, [assignment])
        doubt_members(record, assignment)
    collected = _report(record, {attempt.owner: attempt for attempt in placed}, last_attempt)
    collected.event = event
    collected.listings |= {
        "Changed after it was handed in, so it counts from then": download.redated,
        BEHIND: behind,
        **told,
        "Handed in the original, which will be graded as your copy": download.originals,
        "Not placed": download.unplaced,
        "Left on the hub": sorted({ANOTHER_TERMS.format(each.user) for each in unsure}),
        "Who is this?": questions(record, assignment),
        "Grades that moved": moved,
    }
    return collected


def take_in_gradebook(
    record: Record, assignment: str, path: Path, anyway: bool = False
) -> Listings:
    """Keep what a gradebook file says of one assignment. Returns what to tell the instructor."""
    sheet = read_sheet(path)
    if not is_worksheet_for(record, sheet, assignment):
        return {}
    others = sorted({a.assignment for a in record.attempts if sheet.lms == MOODLE} - {assignment})
    if other := next((a for a in others if is_worksheet_for(record, sheet, a)), None):
        how = f"descent export ASSIGNMENT --gradebook {path}"
        return {"Not read": [f"{sheet.name} could as well be {other}'s; say with `{how}`."]}
    columns = columns_to_read(record, sheet, [assignment])
    with class_list.taking_in(record, sheet, columns, anyway) as (_, told):
        return told


def _senders(record: Record, assignment: str, uploads: Sequence[Upload]) -> list[Identity]:
    """Who sent each upload. Canvas keeps an upload's number when it shows whose it was."""
    hidden = {a.upload: a.user for a in record.attempts_at(assignment) if a.user[:5] == "anon_"}
    senders = senders_in(record, uploads, assignment)
    for upload, sender in zip(uploads, senders):
        members = record.shown_in(assignment, key := team_key(upload.name))
        if key and members and all(team_key(record.students[each].name) != key for each in members):
            sender.role = GROUP  # Its id is no participant's.
        if upload.number and upload.number in hidden:
            sender.keys.append(Key(ANONYMOUS, hidden[upload.number], assignment))
    return senders


def _report(record: Record, placed: Mapping[str, Attempt], last_id: int) -> Collected:
    """`placed` has each student's newest attempt in the download. Ids above `last_id` are new."""
    by_folder = sorted((record.students[s].folder, a) for s, a in placed.items())
    outcomes = {folder: _outcome(record, attempt, last_id) for folder, attempt in by_folder}
    listings = {
        "Marked late": [folder for folder, a in by_folder if a.lms_says == LATE],
        **{TITLES[kind]: [f for f in outcomes if outcomes[f] == kind] for kind in TITLES},
        "No notebook, so it will need review": [
            folder for folder, a in by_folder if not holds_notebook(record, a)
        ],
        "Left out": [f"{folder}: {why}" for folder, a in by_folder for why in a.left_out],
    }
    return Collected([], listings, Counter(outcomes.values()))


def _outcome(record: Record, attempt: Attempt, last_id: int) -> str:
    theirs = in_order(record.attempts_at(attempt.assignment, attempt.owner))
    if all(each.id > last_id for each in theirs):
        return NEW
    if attempt.id != theirs[-1].id:
        return OLDER
    return RESUBMITTED if attempt.id > last_id else UNCHANGED
