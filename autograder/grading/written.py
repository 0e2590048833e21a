"""A written answer waits for a person, who is shown where else it may be, or go on."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from autograder.files import digest_of
from autograder.notebooks.align import AlignedCell, AlignedNotebook
from autograder.notebooks.cells import is_signature
from autograder.notebooks.digests import cells_of, content_digest
from autograder.notebooks.master import Role
from autograder.notebooks.names import names_in, only_defines
from autograder.rules.results import Elsewhere, ExerciseResult, NotebookResult, answer_digest
from autograder.sandbox.replies import plain

IN_NOTEBOOK = "another cell of the notebook"
TEXT_FILES = (".txt", ".md", ".markdown", ".rst", ".tex", ".py", "")
SHOWN_CHARACTERS, SHOWN_PLACES = 5000, 20
FEW_WORDS = re.compile(r"(?:\b[^\W\d]+[,.;:]? +){3}\w")
QUOTED = re.compile(r"#.*|\"\"\"(?s:.*?)\"\"\"|'''(?s:.*?)'''|\".*?\"|'.*?'")


def refer_written_answers(
    result: NotebookResult,
    notebook: AlignedNotebook | None,
    notebooks: Iterable[AlignedNotebook],
    files: dict[str, Path],
) -> None:
    """Put all that a written or blank answer may point to in its digest, so a mark is for that.

    `notebooks` are all that were graded, and `files` are the student's others.
    """
    written = {each.answer_cell for each in result.exercises if each.manual}
    empty = {each.answer_cell for each in result.exercises if not (each.attempted or each.answer)}
    more = ""
    if written or empty:  # An LMS renames a file that is uploaded again, so only content counts.
        more = "".join(sorted({content_digest({path.suffix: path}) for path in files.values()}))
        more += "".join(digest for each in notebooks for digest in _added(each))
    if notebook:
        _add_code_behind(result, notebook, files)
    for name in filter(None, empty - written if more else ()):
        result.answers[name] = answer_digest(f"{result.answers[name]}{more}")
    blank = []
    for exercise in (exercise for exercise in result.exercises if exercise.manual):
        beside = _added_beside(notebook, exercise) if notebook else []
        cells = [Elsewhere(IN_NOTEBOOK, None, plain(c.source)[:SHOWN_CHARACTERS]) for c in beside]
        if exercise.attempted:  # It may say "see working.png".
            named = {n: path for n, path in files.items() if path.name in exercise.answer}
            exercise.elsewhere = [*places_among(named), *cells][:SHOWN_PLACES]
        else:
            named = {}
            others = (c for c in notebook.cells if c not in beside) if notebook else ()
            places = [*places_among(files), *cells, *dict.fromkeys(_in_cells(others))]
            exercise.points, exercise.elsewhere = None, places[:SHOWN_PLACES]
            exercise.message = f"{exercise.name} is blank, and is graded by hand."
            blank += [exercise] if places else []
        if (exercise.elsewhere or more) and (cell := exercise.answer_cell):
            texts = [place.text for place in exercise.elsewhere if not place.file]
            shown = f"{result.answers[cell]}{texts}{digest_of(named)}{more}"
            result.answers[cell] = answer_digest(shown)
    if blank:
        where = " or ".join(list(dict.fromkeys(place.place for place in blank[0].elsewhere))[:3])
        names = ", ".join(exercise.name for exercise in blank)
        result.repairs.append(f"Written answers that may be in {where} go to a person: {names}.")


def places_among(files: dict[str, Path]) -> Iterator[Elsewhere]:
    """Each file, with the start of its text if it has any."""
    for name, path in list(files.items())[:SHOWN_PLACES]:
        text = ""
        if path.suffix.casefold() == ".ipynb":
            text = "\n\n".join(c.source for c in cells_of(path) if not c.labels.get("locked"))
        elif path.suffix.casefold() in TEXT_FILES:
            with path.open(encoding="utf-8-sig", errors="replace") as file:
                text = file.read(SHOWN_CHARACTERS)
        yield Elsewhere(plain(name), name, plain(text)[:SHOWN_CHARACTERS])


def _add_code_behind(
    result: NotebookResult, notebook: AlignedNotebook, files: dict[str, Path]
) -> None:
    """Make the code that an answer in code may rest on part of it, so that a mark is for both.

    That is whatever defines what it uses, and any cell that runs with some of the same and so may
    change it. The code stands for the answer's output, which may differ from one run to the next.
    """
    code = [c for c in notebook.cells if c.code and not (c.slot and c.slot.role is Role.TEST)]

    def with_definitions(*cells: AlignedCell) -> set[AlignedCell]:
        needed = list(cells)
        for user in needed:
            used = names_in(user.code).used
            needed += [c for c in code if c not in needed and names_in(c.code).bound & used]
        return set(needed)

    def read(*cells: AlignedCell) -> list[str]:
        named = {n: path for n, path in files.items() if any(path.name in c.code for c in cells)}
        return [digest_of(named)] if named else []

    written = (c for c in code if c.cell and not _is_given(c))
    running = [with_definitions(item) for item in written if not only_defines(item.code)]
    modules = sorted(digest_of({"": path}) for path in files.values() if path.suffix == ".py")
    edits = [item.source.strip() for item in notebook.cells if item.is_only_shown]
    in_code = {slot.released.grade_id for slot in notebook.master.answers if slot.is_code}
    for cell, exercise in {each.answer_cell: each for each in result.exercises}.items():
        tests = [c for c in notebook.cells if c.slot and c.slot.released.grade_id == exercise.cell]
        if cell and cell in in_code and (exercise.answer or exercise.review):
            # Work in review that seems blank may have its answer in any cell.
            needed = with_definitions(*(c for c in code if exercise.answer in ("", c.source)))
            needed = needed.union(*(cells for cells in running if cells & needed))
            own = (c for c in code if c in needed and c.cell and c.source != exercise.answer)
            behind = [item.source.strip() for item in own] + modules + edits + read(*needed, *tests)
        else:
            behind = [] if cell in in_code or exercise.manual else modules + read(*tests)
        if cell and behind:
            result.answers[cell] = answer_digest(f"{result.answers[cell]}{behind}")


def _is_given(item: AlignedCell) -> bool:
    """Whether a cell may be the student's own only in that source/ has been edited since."""
    slot = item.slot or item.typed_in
    return bool(slot and slot.role is Role.LOCKED)


def _added(notebook: AlignedNotebook) -> Iterator[str]:
    """The student's own cells, with their pictures, but for their name and their answers."""
    for item in notebook.cells:
        is_answer = item.slot and item.slot.role is Role.ANSWER
        is_cut = _is_given(item) and not item.is_only_shown
        if item.cell and not (is_answer or is_cut or is_signature(item.source)):
            yield answer_digest(f"{item.source.strip()}{item.cell.attachments}")


def _added_beside(notebook: AlignedNotebook, exercise: ExerciseResult) -> list[AlignedCell]:
    """The student's cells to show with an answer. A blank's notes are found by `_in_cells`."""
    cells, found = notebook.cells, []
    own = [c for c in cells if c.cell and not c.slot and (c.is_only_shown or not c.typed_in)]
    unlocked = [c for c in cells if c.slot and c.slot.role is Role.FREE and c.slot.is_code]
    code = [c for c in own + unlocked if c.cell and c.cell.kind == "code"]
    ends = [i for i, c in enumerate(cells) if c.slot and c.slot.role in (Role.ANSWER, Role.TEST)]
    for before, place, after in zip([-1, *ends], ends, [*ends[1:], len(cells)]):
        if (slot := cells[place].slot) and slot.released.grade_id == exercise.answer_cell:
            if slot.is_code:  # Its output lacks their edits, and a blank may be answered anywhere.
                return [c for c in code if c.is_only_shown or not exercise.attempted]
            # Text between the last exercise and the next, and code with no given cell between.
            for index, item in enumerate(cells[before + 1 : after], before + 1):
                between = cells[min(index, place) + 1 : max(index, place)]
                is_next = all(c.slot in (None, item.typed_in) or c in unlocked for c in between)
                if is_next if item in code else item in own and exercise.attempted:
                    found.append(item)
    return found


def _in_cells(cells: Iterable[AlignedCell]) -> Iterator[Elsewhere]:
    """Text cells that the student added, and the sentences in their comments and strings."""
    for item in cells:
        if not item.cell or (item.slot and item.slot.points is not None):
            continue
        given = item.slot or item.typed_in
        if item.cell.kind == "code":
            parts = QUOTED.findall(item.source[:100_000])
            own = (part for part in parts if not (given and part in given.source))
            text = "\n".join(part for part in own if FEW_WORDS.search(part))
        else:
            text = item.source if FEW_WORDS.search(item.source) or item.cell.attachments else ""
        if text:
            yield Elsewhere(IN_NOTEBOOK, None, plain(text)[:SHOWN_CHARACTERS])
