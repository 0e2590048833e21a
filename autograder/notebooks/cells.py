"""Reading a notebook down to its cells, whatever editor saved it."""

import hashlib
import json
import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

from autograder.notebooks.names import skeleton, statements, without_magics
from autograder.notebooks.stamp import STAMP

NOTEBOOK_BYTES = 50 * 2**20
NOTEBOOK_CELLS = 1000
NOTEBOOK_CHARACTERS = 1_000_000
TICK = re.compile(r"^✓ (\w+)", re.MULTILINE)
EXAM_ERROR = re.compile(r"^The function (raised|was stopped)", re.MULTILINE)
"""An exam paper's check prints this, and raises nothing."""
SIGNATURE = re.compile(
    r"[\W_]*(?:(?:my|full|student) )?(?:name|author|student|id|number|e-?mail)[*_ ]*:.{0,60}", re.I
)


class Unreadable(Exception):
    """The message ends a sentence that begins with the file's name."""


@dataclass(frozen=True, eq=False)
class Cell:
    """All that grading takes from a cell."""

    kind: str
    source: str
    grade_id: str | None = None
    id: str | None = None
    attachments: dict[str, Any] = field(default_factory=dict)
    labels: dict[str, Any] = field(default_factory=dict)
    """The cell's nbgrader metadata."""
    passed_checks: frozenset[str] = frozenset()
    """The checks that its saved output shows as passed. That can earn a review, never points."""
    draws: bool = False
    """Whether it is tagged as a picture."""
    ran_cleanly: bool | None = None
    """Whether its saved run showed no error. None if no run is saved."""

    @cached_property
    def text(self) -> str:
        """The source with its spacing evened out, for recognising it."""
        return " ".join(self.source.split())

    @cached_property
    def structure(self) -> str:
        """What spacing can change in code: its blocks and strings. Empty if it is not Python."""
        forms = self.source, without_magics(textwrap.dedent(self.source))
        return next((skeleton(form) for form in forms if statements(form)), "")

    def reads_as(self, other: "Cell") -> bool:
        """Whether it is the other cell, but for spacing that makes no other program of it."""
        if self.text != other.text:
            return False
        is_plain = self.source == other.source or other.kind != "code"
        return is_plain or self.structure in ("", other.structure)

    @cached_property
    def is_as_released(self) -> bool:
        """Whether its text still matches the checksum that nbgrader gave it, in any release."""
        return self.labels.get("checksum") == self.checksum

    @property
    def checksum(self) -> str:
        """The checksum that nbgrader would give it now."""
        labels = self.labels
        graded, answer = bool(labels.get("grade")), bool(labels.get("solution"))
        locked = not answer and (graded or bool(labels.get("locked")))
        parts = [self.source, self.kind, graded, answer, locked, self.grade_id]
        if graded and isinstance(points := labels.get("points"), int | float):
            parts.append(f"{points}.0" if isinstance(points, int) else points)
        text = "".join(map(str, parts)).encode(errors="replace")
        return hashlib.md5(text, usedforsecurity=False).hexdigest()


def is_signature(text: str) -> bool:
    """Whether a cell says only who wrote the notebook, and so holds no answer."""
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    return bool(lines) and all(map(SIGNATURE.fullmatch, lines))


def read_cells(path: Path) -> list[Cell]:
    """The cells that hold anything, or Unreadable."""
    if path.stat().st_size > NOTEBOOK_BYTES:
        raise Unreadable(f"is larger than {NOTEBOOK_BYTES >> 20} MB")
    return list(_cells_in(path.read_bytes()))


@lru_cache(2)
def _cells_in(content: bytes) -> list[Cell]:
    """The cells are kept, since a submission is read for its digest and again to be graded."""
    try:
        notebook = json.loads(content, strict=False)
    except (ValueError, RecursionError):
        raise Unreadable(_what_it_is(content)) from None
    match notebook:
        case {"cells": list(cells)} | {"worksheets": [{"cells": list(cells)}]} if all(
            isinstance(cell, dict) for cell in cells
        ):
            found = [cell for cell in map(_cell, cells) if cell.text or cell.grade_id]
        case _:
            raise Unreadable("is not a notebook")
    if len(found) > NOTEBOOK_CELLS:
        raise Unreadable(f"has more than {NOTEBOOK_CELLS:,} cells")
    if sum(len(cell.source) for cell in found if cell.kind == "code") > NOTEBOOK_CHARACTERS:
        raise Unreadable(f"has more than {NOTEBOOK_CHARACTERS:,} characters of code")
    return found


def _cell(cell: dict[str, Any]) -> Cell:
    match cell.get("source", cell.get("input", "")):
        case str(source):
            pass
        case list(lines) if all(isinstance(line, str) for line in lines):
            source = "".join(lines)
        case _:
            raise Unreadable("has a damaged cell")
    source = source.encode(errors="replace").decode().replace("\r\n", "\n").replace("\r", "\n")
    source = STAMP.sub("", source)  # A handout's, and no part of the student's work.
    metadata = _part(cell, "metadata", dict)
    labels, tags = _part(metadata, "nbgrader", dict), _part(metadata, "tags", list)
    grade_id = _part(labels, "grade_id", str)
    labels = labels if grade_id else {}
    outputs = [output for output in _part(cell, "outputs", list) if isinstance(output, dict)]
    printed = "\n".join(_printed(outputs))
    raised = EXAM_ERROR.search(printed) or any(o.get("output_type") == "error" for o in outputs)
    return Cell(
        "code" if cell.get("cell_type") == "code" else "markdown",
        source,
        grade_id or None,
        _part(cell, "id", str) or None,
        _part(cell, "attachments", dict),
        labels,
        frozenset(TICK.findall(printed)),
        draws="picture" in tags and bool(labels.get("locked")) and not labels.get("grade"),
        ran_cleanly=not raised if outputs or cell.get("execution_count") else None,
    )


def _part(whole: dict[str, Any], key: str, kind: type) -> Any:
    """A value of the right kind. One that is missing or of another kind counts as empty."""
    return whole[key] if isinstance(whole.get(key), kind) else kind()


def _printed(outputs: list[dict[str, Any]]) -> Iterator[str]:
    for output in outputs:
        match output:
            case {"text": text} | {"data": {"text/plain": text}}:
                yield "".join(map(str, text)) if isinstance(text, list) else str(text)


def _what_it_is(content: bytes) -> str:
    start = content[:1000].removeprefix(b"\xef\xbb\xbf").lstrip()
    if not start:
        return "is empty"
    if re.search(rb"^<{7} ", content, re.MULTILINE):
        return "has an unresolved Git conflict"
    for mark, kind in ((b"%PDF", "a PDF"), (b"<", "a web page"), (b"PK", "a zip archive")):
        if start.startswith(mark):
            return f"is {kind}, not a notebook"
    return "is cut short or damaged" if start.startswith(b"{") else "is not a notebook"
