"""A zip or folder in which each entry is named after its owner."""

import re
from collections import Counter
from collections.abc import Container
from pathlib import PurePosixPath

from autograder.errors import Refusal
from autograder.intake.archive import File
from autograder.intake.names import folder_name
from autograder.intake.uploads import PLAIN, Upload
from autograder.rules.names import id_key, words_of

NO_ONE = re.compile(
    r"(?:copy of|copy|untitled|assignment|homework|hw|notebook|submissions?|submitted|release"
    r"|solutions?|answers?|final|week|lab|section|[\W_]|\d\d?(?!\d))*+",
    re.IGNORECASE,
)
AN_ATTEMPT = re.compile(
    r"\d{4}\D?[01]\d\D?[0-3]\d\D{1,3}[0-2]\d\D?[0-5]\d"  # 2026-09-07 10:00
    r"|(?:19|20)\d\d\D{1,4}\d\d?[:_.h]?\d\d\s?[ap]m\b"  # 2026 1000 AM
    r"|assignsubmission|(?:^|[\W_])(?:attempt|submission|revision|version)[ _-]?\d",
    re.IGNORECASE,
)
CUT = re.compile(r"[-_](?=[^\W\d_]|\d{4})")
"""Where a prefix may end: before a login or a student's number."""


def read(files: list[File], assignment: str, known: Container[object]) -> list[Upload]:
    """An upload for each owner. `known` is as for `is_known`."""
    _refuse_attempts(files)
    owned = [(owner_of(file, assignment) or "", file) for file in files]
    owned = [(owner, file) for owner, file in owned if owner and not AN_ATTEMPT.search(owner)]
    owners = {owner for owner, _ in owned}
    if len(owners) > 2 and all(hides_a_number(owner, assignment) for owner in owners):
        owned = [(re.sub(_title(assignment), "", owner).strip(" _-."), f) for owner, f in owned]
    prefix = _shared_prefix({owner for owner, _ in owned}, known)
    uploads: dict[str, Upload] = {}
    for owner, file in owned:
        # A notebook that is named after its owner takes the assignment's name back.
        loose = f"{assignment}{PurePosixPath(file.path).suffix.lower()}"
        user = owner.removeprefix(prefix)
        upload = uploads.setdefault(owner, Upload(PLAIN, user, "", "", entry=owner))
        upload.files.append(file.at(*file.parts[1:] or [loose]))
    return list(uploads.values())


def _refuse_attempts(files: list[File]) -> None:
    """Entries or folders that are named after attempts would give wrong students or wrong work."""
    places = ["/".join(f.parts[:-1]) or f.path for f in files if f.is_notebook_or_zip]
    found = [place for place in places if AN_ATTEMPT.search(place)]
    if found and 2 * len(found) >= len(places):
        raise Refusal(
            f'This download is from a system that descent cannot read: "{found[0]}" names an '
            "attempt, and not a student. Make a folder with one entry for each student, such as "
            "ana.ipynb, and collect that."
        )


def is_known(entry: str, known: Container[object]) -> bool:
    """Whether an entry is named after someone. `known` has folders, ids and the words of names."""
    return any(form(entry) in known for form in (str, folder_name, id_key, words_of))


def prefixes_of(entry: str) -> list[str]:
    return [entry[: cut.end()] for cut in CUT.finditer(entry)]


def _shared_prefix(owners: set[str], known: Container[object]) -> str:
    """The "hw1-" of hw1-ana and hw1-ben. Of those that most have, it leaves the most known."""

    def recognised(prefix: str) -> int:
        return sum(is_known(owner.removeprefix(prefix), known) for owner in owners)

    counts = Counter(prefix for owner in owners for prefix in prefixes_of(owner))
    shared = [prefix for prefix, count in counts.items() if 2 * count > len(owners)]
    if len(owners) == 1:  # mary-ann is not ann.
        shared = [p for p in shared if p in known or NO_ONE.fullmatch(p) or re.search(r"\d", p)]
    shared.sort(key=lambda prefix: (counts[prefix], len(prefix)), reverse=True)
    if recognised(best := max(["", *sorted(shared, key=len)], key=recognised)):
        return best
    # Two may share a surname, but hardly three, and no surname has a digit.
    return next((p for p in shared if counts[p] > (1 if re.search(r"\d", p) else 2)), "")


def owner_of(file: File, assignment: str) -> str | None:
    if not could_be_work(file):
        return None
    top = file.parts[0]
    return named_after(top if len(file.parts) > 1 else PurePosixPath(top).stem, assignment)


def named_after(entry: str, assignment: str) -> str | None:
    """Who an entry is named after: "ana" for "ana_03_counting_updates", no one for "Untitled1"."""
    rest = re.sub(_title(assignment), "", entry).strip(" _-.")
    if entry.isdecimal() and entry.lstrip("0") != assignment.partition("_")[0].lstrip("0"):
        return entry
    return None if NO_ONE.fullmatch(rest) else entry if hides_a_number(entry, assignment) else rest


def hides_a_number(entry: str, assignment: str) -> bool:
    """Whether a login may end in the assignment's number, as in jsmith03_counting_updates."""
    found = re.finditer(_title(assignment), entry)
    return any(m[0][0].isdecimal() and entry[: m.start()][-1:].isalnum() for m in found)


def _title(assignment: str) -> str:
    """A pattern for an assignment's name, with or without its number."""
    number, *words = assignment.split("_")
    is_numbered = number.isdecimal() and bool(words)
    title = r"[\W_]*".join(map(re.escape, words if is_numbered else [number, *words]))
    title = rf"(?:{number}[\W_]*)?" * is_numbered + title
    is_short = len("".join(words) if is_numbered else assignment) < 6  # hw is no part of mhwang.
    return rf"(?i)(?<![^\W_]){title}(?![^\W_])" if is_short else f"(?i){title}"


def could_be_work(file: File) -> bool:
    return len(file.parts) > 1 or file.is_notebook_or_zip
