"""Each attempt's result, in a file beside its graded copy, and whether it still holds."""

import json
import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from autograder.errors import Refusal
from autograder.exam_folder import is_made_anew
from autograder.files import TIMESTAMP, digest_of, write_whole
from autograder.notebooks.digests import content_digest
from autograder.record.places import result_beside
from autograder.record.record import Record, Uncopied
from autograder.record.staleness import same_tests, tests_digest
from autograder.rules.facts import Attempt
from autograder.rules.marks import Mark
from autograder.rules.results import (
    TASK,
    VERSION,
    Elsewhere,
    ExerciseResult,
    NotebookResult,
    Result,
    answer_digest,
)


def result_path(record: Record, attempt: Attempt) -> str:
    return os.path.join(record.course.root, result_beside(record.places[attempt.id].graded))


def stored_result(record: Record, attempt: Attempt) -> Result | None:
    """What the last grading of an attempt found. Callers share it, and must not change it."""
    try:
        stat = os.stat(path := result_path(record, attempt))
    except OSError:
        return None
    return _remembered(path, (stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns))


def current_result(record: Record, attempt: Attempt) -> Result | None:
    """The stored result, unless the work or its tests have changed in a way that could matter."""
    result = stored_result(record, attempt)
    if not result or not _is_of_these_files(record, attempt, result):
        return None
    course, paper = record.course, record.paper_of(attempt.assignment, attempt.owner)
    if result.version == VERSION:
        is_same = result.tests_digest == tests_digest(course, attempt.assignment, paper)
        return result if is_same else None
    if not is_made_anew(course.root, attempt.assignment):
        # An earlier attempt may have no graded copy, but any that had the same tests will do.
        for twin in (attempt, *record.attempts.under(attempt.assignment)):
            theirs, copy = stored_result(record, twin), record.graded_copy(twin)
            if theirs and theirs.tests_digest == result.tests_digest and copy.exists():
                sources = course.source(attempt.assignment, paper).glob("*.ipynb")
                return result if all(same_tests(p, copy / p.name) for p in sources) else None
    return None


def save_result(record: Record, attempt: Attempt, result: Result) -> None:
    """Replace an attempt's result in one step. It needs `record.writing`."""
    write_whole(Path(result_path(record, attempt)), json.dumps(result, default=_fields).encode())
    record.places.put(record.places.as_found(record.places[attempt.id]))
    record.uncopied.put(Uncopied(attempt.assignment, attempt.owner))


def carry_marks_over(record: Record, attempt: Attempt, new: Result) -> list[Mark]:
    """Before the same files get a new result, file their marks under its digests too.

    A digest depends on the version, and on source/, which decides what is the student's own.
    Returns the originals, for `drop_originals` once the new result is saved.
    """
    old, originals = stored_result(record, attempt), list[Mark]()
    if old and not _is_of_these_files(record, attempt, old):
        return originals
    for after in new.exercises:
        key = attempt.assignment, attempt.owner, after.notebook, after.cell
        text, digest = answer_digest(after.answer), new.answer_digest(after)
        # With no result, a mark is from stock nbgrader, and is under the text that it showed.
        for was in _digests_before(old, after) if old else (text, TASK):
            mark, kept = record.marks.get((*key, was)), record.marks.get((*key, digest))
            if not mark or was == digest:
                continue
            is_for_it = mark.attempt == attempt.id
            is_outdone = kept and not (old and is_for_it and mark.newest >= kept.newest)
            copy = replace(mark, answer=digest, text=text)
            if (old or (is_for_it and mark.automatic is None)) and not is_outdone:
                kept = record.marks.put(copy)
            if kept == copy and not old:
                record.marks.remove(mark)
            elif kept == copy and (after.answer or not after.review):  # Or it may be read again.
                originals.append(mark)
    return originals


def drop_originals(record: Record, marks: list[Mark], attempts: Iterable[Attempt]) -> None:
    """Left behind, they would outlast a correction. One stays while an attempt still needs it."""
    results = filter(None, (stored_result(record, attempt) for attempt in attempts))
    needed = {(e.notebook, e.cell, r.answer_digest(e)) for r in results for e in r.exercises}
    for mark in marks:
        if (mark.notebook, mark.cell, mark.answer) not in needed:
            record.marks.remove(mark)


def _digests_before(old: Result, after: ExerciseResult) -> Iterator[str]:
    """The digest that an exercise's answer had, unless another answer is found in the files now."""
    for before in old.exercises:
        # Work that could not be read then, and can be now, is not what was marked.
        is_new = before.review and not before.answer and not after.review
        may_differ = old.version == 1 or (old.version < VERSION and after.review)
        is_same = not is_new and (may_differ or before.answer == after.answer)
        if (before.notebook, before.cell) == (after.notebook, after.cell) and is_same:
            yield old.answer_digest(before)


def load_result(path: Path | str) -> Result | None:
    """The result in a file, or None if that is missing or damaged, which grading puts right."""
    try:
        with open(path, "rb", buffering=0) as file:
            data = json.load(file)
        if data["version"] > VERSION:
            raise Refusal(f"{path} was written by a newer version of descent; upgrade first.")
        for notebook in data["notebooks"]:
            # In version 1 a whole notebook needed review, or none of it did.
            review = notebook["review"] if data["version"] == 1 else None
            notebook["exercises"] = [_exercise(e, review) for e in notebook["exercises"]]
        return Result(**data | {"notebooks": [NotebookResult(**n) for n in data["notebooks"]]})
    except (FileNotFoundError, ValueError, LookupError, TypeError):
        return None


@lru_cache(4096)
def _remembered(path: str, stat: tuple[int, ...]) -> Result | None:
    return load_result(path)


def _fields(part: object) -> dict[str, Any]:
    """Half of an exercise's fields are empty, and reading them would slow every command."""
    if isinstance(part, ExerciseResult):
        return {name: value for name, value in vars(part).items() if value not in (None, [])}
    return vars(part)


def _exercise(fields: dict[str, Any], review: str | None) -> ExerciseResult:
    if review:
        fields.setdefault("review", review)
    fields.pop("stale_comment", None)  # Version 1's marks had a flag here.
    if "elsewhere" in fields:
        fields["elsewhere"] = [Elsewhere(**place) for place in fields["elsewhere"]]
    return ExerciseResult(**fields)


def _is_of_these_files(record: Record, attempt: Attempt, result: Result) -> bool:
    place = record.places[attempt.id]
    kind = place.digest.partition(":")[0]
    if result.submission_digest in (place.digest, kind):
        return True
    if kind in ("too large", "unreadable"):
        return False
    files = record.files_of(attempt)
    if result.version == VERSION:
        files.pop(TIMESTAMP, None)
    elif result.submission_digest == digest_of(files):
        return True
    return result.content_digest == content_digest(files)
