"""Whether an upload is an attempt that the record has already, and if not, keeping it."""

import hashlib
import re
from dataclasses import replace
from datetime import tzinfo

from autograder.dates import in_utc
from autograder.files import SECRET, TIMESTAMP
from autograder.intake.archive import contents
from autograder.intake.events import sayings_of
from autograder.intake.uploads import BRIGHTSPACE, CANVAS, HUB, MOODLE, PLAIN, Upload
from autograder.record.record import Note, Record
from autograder.rules.facts import FORGIVEN, GRADESCOPE, LATE, ON_TIME, Attempt
from autograder.rules.lateness import in_order

Files = dict[tuple[str, ...], bytes]
SOME_EXPORTS = (
    "on this submission in only some of Gradescope's exports; if it is theirs, give its time with "
    "`descent term time`, and if not, run `descent term discard --attempt N`"
)


def place(record: Record, assignment: str, owner: str, upload: Upload, zone: tzinfo) -> Attempt:
    """The attempt that an upload is. Placing the same uploads in any order gives the same ones."""
    # The instructor may have moved this sender's work to another student's folder.
    sent = record.attempts.under((assignment, upload.lms, upload.user, upload.name))
    moved = [a for a in sent if a.owner != owner and not record.places[a.id].is_missing]
    theirs = in_order(record.attempts_at(assignment, owner) + moved)
    files, left_out = unpack(upload)
    new = attempt_of(upload, assignment, owner, zone)
    is_addition = upload.lms == BRIGHTSPACE and _lacks_a_notebook(record, assignment, files)
    if is_addition:  # It holds only what was sent then.
        new = replace(new, added=tuple(map("/".join, files)))
        before = [a for a in theirs if a.lms == BRIGHTSPACE and a.stamp < new.stamp]
        files = (_files_of(record, before[-1]) if before else {}) | files
    new = replace(new, left_out=tuple(left_out), digest=digest_of(files))

    if upload.lms == MOODLE:
        same = _same_in_moodle(record, new, files, [a for a in theirs if a.lms == MOODLE])
    else:
        alike = [a for a in reversed(theirs) if _is_same_upload(a, new)]
        if upload.lms == BRIGHTSPACE and not (is_addition or left_out):  # Its times lack seconds.
            twins = [a for a in alike if a.digest in (new.digest, "")]
            alike = twins or [a for a in alike if _mends(record, a, new, files)]
        same = next(iter(alike), None)
    if same is None:
        _join_additions(record, new, files, theirs)
        return record.add_attempt(_with_typed(record, new), files)
    if same.digest != new.digest and _mends(record, same, new, files):
        record.attempts.put(replace(same, discarded=True))
        _join_additions(record, new, files, theirs)
        says = seen_again(same, new).lms_says
        mended = replace(new, typed_time=same.typed_time, lms_says=says, mends=same.id)
        return record.add_attempt(_with_typed(record, mended), files)
    if new.reply_to:
        same = replace(same, lms=new.lms, user=new.user, name=new.name, reply_to=new.reply_to)
    return record.attempts.put(seen_again(same, new))


def keep_typed(record: Record, undone: Attempt) -> None:
    """Keep the instructor's time for an attempt, or their discard, in case it comes again."""
    others = record.attempts.under((undone.assignment, undone.owner))
    is_replaced = undone.added or any(each.mends == undone.id for each in others)
    typed = {"typed_time": undone.typed_time, "discarded": undone.discarded and not is_replaced}
    if any(typed.values()):
        kept = record.note(name := _undone(undone)) or {}
        record.notes.put(Note(name, kept | {undone.assignment: typed}))


def _with_typed(record: Record, new: Attempt) -> Attempt:
    """A new attempt, with what `keep_typed` kept for it, perhaps under a name that has gone."""
    sent = record.attempts.under((new.assignment, new.lms, new.user, new.name))
    deleted = [a for a in sent if record.places[a.id].is_missing and _undone(a) == _undone(new)]
    if deleted:
        keep_typed(record, max(deleted, key=lambda each: each.id))
    kept = record.note(_undone(new)) or {}
    for name in kept:
        if name == new.assignment or name not in record.course.assignments():
            record.notes.put(Note(_undone(new), {n: kept[n] for n in kept if n != name}))
            return replace(new, **kept[name])
    return new


def _undone(attempt: Attempt) -> str:
    """The name of that note. Moodle's work may come again with another worksheet."""
    which = attempt.upload or (attempt.stamp if attempt.lms != MOODLE else "")
    return f"undone {attempt.user} {which} {attempt.digest}"


def seen_again(known: Attempt, new: Attempt) -> Attempt:
    """An attempt, with what another download says of when it came."""
    # Canvas drops LATE when it grants an extension.
    is_forgiven = known.lms_says and new.lms_says and known.lms_says != new.lms_says
    says = FORGIVEN if is_forgiven else known.lms_says
    chosen = max(filter(None, (known.chosen_after, new.chosen_after)), default=None)
    stamp, saved = new.stamp or known.stamp, min(known.saved or new.saved, new.saved or known.saved)
    return replace(known, stamp=stamp, saved=saved, lms_says=says, chosen_after=chosen)


def _join_additions(record: Record, new: Attempt, files: Files, theirs: list[Attempt]) -> None:
    """Put a new upload's files under those of the next ones that only add to it."""
    for later in (a for a in theirs if a.lms == new.lms == BRIGHTSPACE and a.stamp > new.stamp):
        if not later.added:
            return
        if not later.discarded:
            held = _files_of(record, later).items()
            files = files | {path: data for path, data in held if "/".join(path) in later.added}
            if digest_of(files) != later.digest:
                record.attempts.put(replace(later, discarded=True))
                record.add_attempt(replace(later, digest=digest_of(files)), files)


def part_additions(record: Record, gone: Attempt) -> None:
    """Take the files of an attempt that was undone out of those that only added to it."""
    theirs = in_order(record.attempts_at(gone.assignment, gone.owner))
    before = [a for a in theirs if a.lms == BRIGHTSPACE and a.stamp <= gone.stamp]
    _join_additions(record, gone, _files_of(record, before[-1]) if before else {}, theirs)


def doubt_members(record: Record, assignment: str) -> None:
    """Ask about whoever a Gradescope submission has in some exports, but not in all.

    Nothing in two exports says whether they were added or taken off.
    """
    sent = {
        a.id: (a.stamp, a.digest) for a in record.attempts_at(assignment) if a.lms == GRADESCOPE
    }
    doubted = set()
    for event in (each for each in record.events if sent and each.assignment == assignment):
        said = sayings_of(record, event)
        submissions = {sent[id_] for id_ in sent if id_ in said}
        doubted |= {id_ for id_ in sent if id_ not in said and sent[id_] in submissions}
    for attempt in (record.attempts[id_] for id_ in sent):
        if attempt.time_fault in ("", SOME_EXPORTS):
            record.attempts.put(replace(attempt, time_fault=SOME_EXPORTS * (attempt.id in doubted)))


def attempt_of(upload: Upload, assignment: str, owner: str, zone: tzinfo) -> Attempt:
    """All that an upload says of itself, apart from its files."""
    says = LATE if upload.late else ON_TIME if upload.lms == CANVAS and upload.number else ""
    return Attempt(
        assignment,
        owner,
        reported_time=upload.time and in_utc(upload.time, zone),
        stamp=upload.time.isoformat() if upload.time else "",
        saved=upload.saved,
        chosen_after=upload.chosen_after and in_utc(upload.chosen_after, zone),
        lms_says=says,
        upload=upload.number,
        lms=upload.lms,
        user=upload.user,
        name=upload.name,
        reply_to=upload.reply_to,
        title=upload.title,
    )


def unpack(upload: Upload) -> tuple[Files, list[str]]:
    """The files as they will lie in the student's folder, and why any is left out."""
    files, left_out = contents(upload.files)
    while len({parts[0] for parts in files}) == 1 and all(len(parts) > 1 for parts in files):
        files = {parts[1:]: data for parts, data in files.items()}
    for parts in list(files):
        if any(len(part.encode()) > 255 or re.match("[A-Za-z]:", part) for part in parts):
            left_out.append(f"{'/'.join(parts)} is not a name that a file can have.")
            del files[parts]
    # nbgrader believes these two, so a student's own must not stand in for them.
    reserved = {TIMESTAMP} if upload.lms == HUB else {TIMESTAMP, SECRET}
    return {p: data for p, data in files.items() if p[0].lower() not in reserved}, left_out


def digest_of(files: Files) -> str:
    listing = [(parts, hashlib.sha256(data).hexdigest()) for parts, data in sorted(files.items())]
    return hashlib.sha256(repr(listing).encode()).hexdigest()


def has_notebook(files: Files) -> bool:
    return any(".ipynb" in p[-1].lower() or b'"nbformat"' in data for p, data in files.items())


def _lacks_a_notebook(record: Record, assignment: str, files: Files) -> bool:
    wanted = len([*record.course.source(assignment).glob("*.ipynb")]) or 1
    return sum(has_notebook({path: data}) for path, data in files.items()) < wanted


def holds_notebook(record: Record, attempt: Attempt) -> bool:
    """Whether an attempt's folder has a notebook, whatever it is called."""
    is_named = any(".ipynb" in name.lower() for name in record.files_of(attempt))
    return is_named or has_notebook(_files_of(record, attempt))


def _files_of(record: Record, attempt: Attempt) -> Files:
    found = record.files_of(attempt).items()
    return {tuple(name.split("/")): path.read_bytes() for name, path in found if name != TIMESTAMP}


def _is_same_upload(known: Attempt, new: Attempt) -> bool:
    if new.upload:
        return known.upload == new.upload
    if not new.stamp:  # Version 0.2.0 filed an email under its sender's LMS.
        is_from_lms = known.stamp or known.upload or known.lms == MOODLE
        is_email = new.lms == PLAIN and (known.typed_time or not is_from_lms)
        return known.digest == new.digest and bool(known.lms == new.lms or is_email)
    is_named_alike = new.reply_to and known.reply_to == new.reply_to
    return bool(is_named_alike) or known.reported_time == new.reported_time


def _mends(record: Record, known: Attempt, new: Attempt, files: Files) -> bool:
    """Whether this is a sound download of what came damaged, or in part, before."""
    if set(known.left_out) - set(new.left_out):
        return True
    held = _files_of(record, known) if new.lms == HUB else {}
    is_start = all(p in files and files[p].startswith(data) for p, data in held.items())
    if held and is_start and digest_of(held) == known.digest:
        return True  # It was still being copied.
    return has_notebook(files) and not holds_notebook(record, known)


def _same_in_moodle(
    record: Record, new: Attempt, files: Files, theirs: list[Attempt]
) -> Attempt | None:
    """The attempt that came with these files and no other time, or a damaged download's twin."""
    alike = [attempt for attempt in theirs if attempt.digest == new.digest]
    found = [a for a in alike if new.stamp in (a.stamp, "")] or [a for a in alike if not a.stamp]
    for other in (a for a in theirs if a.stamp == new.stamp and a.left_out != new.left_out):
        held = _files_of(record, other).items()
        if (other.left_out and held < files.items()) or (new.left_out and files.items() < held):
            found.append(other)
    return found[0] if found else None
