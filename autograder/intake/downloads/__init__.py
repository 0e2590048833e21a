"""Whose file is whose, read from the names that an LMS gives to the files in a download."""

from collections.abc import Callable, Container
from datetime import datetime
from functools import partial

from autograder.intake.archive import File
from autograder.intake.downloads import blackboard, brightspace, canvas, gradescope, moodle, plain
from autograder.intake.uploads import PLAIN, Download, Upload

UNMISTAKABLE = (moodle.ENTRY, blackboard.ENTRY, brightspace.ENTRY)
OWN_LISTS = ("index.html", gradescope.METADATA)
"""Brightspace's and Gradescope's, which are no one's work."""


def recognise(files: list[File], assignment: str, known: Container[object] = ()) -> Download:
    """Sort a download's files by owner, in the format that fits at least half of its entries.

    `known` has the class's folders and ids, the words of each name, the assignment's files, and
    the prefixes that its entries have had.
    """
    inside = _unwrapped(files, assignment, known)
    readers: list[Callable[[list[File]], list[Upload]]] = [
        gradescope.read,
        moodle.read,
        partial(blackboard.read, known=known),
        brightspace.read,
        partial(canvas.read, assignment=assignment, known=known),
    ]
    entries = {file.parts[0] for file in inside if plain.could_be_work(file)}
    for read in readers:
        uploads = read(inside)
        if uploads and 2 * len(entries & _claimed(inside, uploads)) >= len(entries):
            break
    else:
        uploads = plain.read(inside, assignment, known)
    placed = {file.read for upload in uploads for file in upload.files}
    unplaced = [
        f"{file.path}: its name does not say whose it is."
        for file in files
        if file.read not in placed and file.parts[-1] not in OWN_LISTS
    ]
    uploads.sort(key=lambda upload: (upload.time or datetime.min, upload.number))
    return Download(uploads[0].lms if uploads else PLAIN, uploads, unplaced)


def _claimed(files: list[File], uploads: list[Upload]) -> set[str]:
    placed = {file.read for upload in uploads for file in upload.files}
    return {file.parts[0] for file in files if file.read in placed}


def _unwrapped(files: list[File], assignment: str, known: Container[object]) -> list[File]:
    """Step inside a lone folder that holds the class, but not one that is a lone student's."""
    tops = {file.parts[0] for file in files if plain.could_be_work(file)}
    inside = [f.at(*f.parts[1:]) for f in files if len(f.parts) > 1]
    is_export = any(file.path == gradescope.METADATA for file in files)
    if len(tops) != 1 or not inside or is_export or _named_by_an_lms(top := tops.pop()):
        return files
    work = (file for file in inside if file.is_notebook_or_zip and file.path not in known)
    owners = {owner for file in work if (owner := plain.owner_of(file, assignment))}
    signs_of_a_class = (len(owners) > 1) + any(plain.is_known(o, known) for o in owners)
    wraps = signs_of_a_class > plain.is_known(top, known)
    named = any(_named_by_an_lms(f.parts[0]) for f in inside) or canvas.read(inside, assignment)
    if named or wraps or not plain.named_after(top, assignment):
        return _unwrapped(inside, assignment, known)
    return files


def _named_by_an_lms(entry: str) -> bool:
    return entry == gradescope.METADATA or any(pattern.fullmatch(entry) for pattern in UNMISTAKABLE)
