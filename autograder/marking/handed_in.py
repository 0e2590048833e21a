"""What a student handed in beside an answer: pictures, notes of their own, other files."""

import hashlib
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from autograder.files import SECRET, TIMESTAMP, is_as_given
from autograder.notebooks.cells import NOTEBOOK_CELLS, Unreadable, is_signature, read_cells
from autograder.record.record import Record
from autograder.rendering.pictures import attached
from autograder.reports.graded_cells import as_typed, graded_cells, is_answer, is_own_note
from autograder.rules.facts import Attempt
from autograder.rules.results import ExerciseResult, NotebookResult, Result

TEXT = {".txt": "plain", ".md": "markdown", ".tex": "plain", ".csv": "plain", ".py": "code"}
PICTURES = {".png", ".jpg", ".jpeg", ".gif", ".webp", ".bmp", ".tif", ".tiff"}
MAX_BYTES = 30_000_000


@dataclass(frozen=True)
class Excerpt:
    """Something to show a marker."""

    kind: str
    """markdown, code, plain, or file for one that only has its `file` to download."""
    text: str = ""
    pictures: tuple[tuple[str, bytes], ...] = ()
    file: str | None = None
    """Relative to the submission's folder."""
    place: str = ""
    """Where it was found, in words."""


@dataclass
class HandedIn:
    """The files of one attempt."""

    record: Record
    attempt: Attempt
    result: Result
    given: set[str]
    """The text of the assignment's own Markdown cells."""

    @property
    def files(self) -> dict[str, Path]:
        found = self.record.files_of(self.attempt)
        return {name: path for name, path in found.items() if name not in (SECRET, TIMESTAMP)}

    def extras(self) -> list[Excerpt]:
        """Their own Markdown cells, and files that were not graded. "See below" may mean these."""
        notes = filter(self._is_note, self._all_cells())
        return [_markdown(cell, "A cell of their own") for cell in notes] + self._ungraded_pieces()

    def outputs(self, exercise: ExerciseResult) -> list[Excerpt]:
        """What an answer in code printed and drew when it was graded."""
        cells = (cell for cell in self._cells(exercise.notebook) if is_answer(cell, exercise))
        return [piece for cell in cells for piece in _outputs(cell)]

    def extras_digest(self, exercise: ExerciseResult) -> str:
        """A digest of an answer's pictures, `outputs` and `extras`, and of any added code."""
        digest = hashlib.sha256()
        for cell in self._all_cells():
            if self._is_note(cell):
                digest.update(ascii(cell["source"]).encode())
            elif not is_answer(cell, exercise):
                is_added = cell["cell_type"] == "code" and "nbgrader" not in cell["metadata"]
                if is_added and exercise.answer:
                    digest.update(ascii(cell["source"]).encode())
                continue
            digest.update(json.dumps(cell.get("attachments") or {}).encode())
            digest.update("".join(map(ascii, _outputs(cell))).encode())
        for path in self._ungraded_files().values():
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
        return digest.hexdigest()

    def everything(self) -> list[Excerpt]:
        """Each notebook as it ran, and each other file as it was handed in."""
        cells = (cell for notebook in self._ran() for cell in self._cells(notebook.name))
        return [piece for cell in cells for piece in _of_cell(cell)] + self._ungraded_pieces()

    def _cells(self, notebook: str) -> list[dict[str, Any]]:
        return graded_cells(self.record.graded_copy(self.attempt), notebook)

    def _all_cells(self) -> Iterator[dict[str, Any]]:
        return (cell for notebook in self.result.notebooks for cell in self._cells(notebook.name))

    def _ran(self) -> Iterator[NotebookResult]:
        for notebook in self.result.notebooks:
            if any(each.points is not None or each.answer for each in notebook.exercises):
                yield notebook

    def _is_note(self, cell: dict[str, Any]) -> bool:
        return is_own_note(cell, self.given) and not is_signature(as_typed(cell))

    def _ungraded_files(self) -> dict[str, Path]:
        graded = {notebook.file for notebook in self._ran()}
        course, assignment = self.record.course, self.attempt.assignment
        folders = course.source(assignment), course.release(assignment)
        others = ((name, path) for name, path in self.files.items() if name not in graded)
        return {n: path for n, path in others if not is_as_given(path, (f / n for f in folders))}

    def _ungraded_pieces(self) -> list[Excerpt]:
        return [piece for file in self._ungraded_files().items() for piece in _of_file(*file)]


def _markdown(cell: dict[str, Any], place: str = "") -> Excerpt:
    pictures = tuple(attached(cell.get("attachments", {})).items())
    return Excerpt("markdown", as_typed(cell), pictures, place=place)


def _of_cell(cell: dict[str, Any]) -> Iterator[Excerpt]:
    yield Excerpt("code", as_typed(cell)) if cell["cell_type"] == "code" else _markdown(cell)
    yield from _outputs(cell)


def _outputs(cell: dict[str, Any]) -> Iterator[Excerpt]:
    for output in cell.get("outputs", ()):
        data = output.get("data", {})
        text = output.get("text") or data.get("text/plain") or output.get("evalue") or ""
        yield Excerpt("plain", "".join(text), tuple(attached({"a figure": data}).items()))


def _of_file(name: str, path: Path) -> Iterator[Excerpt]:
    suffix = path.suffix.lower()
    if path.stat().st_size > MAX_BYTES or suffix not in (*PICTURES, *TEXT, ".ipynb"):
        yield Excerpt("file", file=name)
    elif suffix in PICTURES:
        yield Excerpt("plain", pictures=(("their file", path.read_bytes()),), file=name)
    elif suffix in TEXT:
        yield Excerpt(TEXT[suffix], path.read_text("utf-8-sig", "replace"), file=name)
    else:
        try:
            cells = read_cells(path)
        except Unreadable:
            yield Excerpt("plain", _salvaged(path.read_text("utf-8-sig", "replace")), file=name)
        else:
            yield Excerpt("file", file=name)
            for cell in cells:
                yield Excerpt(cell.kind, cell.source, tuple(attached(cell.attachments).items()))


def _salvaged(damaged: str) -> str:
    """The text of each cell that is still whole in a damaged notebook, or else the file itself."""
    cells, decoder = [], json.JSONDecoder(strict=False)
    for found in islice(re.finditer(r'"source":\s*', damaged), NOTEBOOK_CELLS):
        with suppress(ValueError, TypeError, RecursionError):
            cells.append("".join(decoder.raw_decode(damaged, found.end())[0]))
    return "\n\n".join(cells) or damaged.replace("\0", "")
